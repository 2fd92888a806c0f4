// The words and figures at the top.
import {isNarrowed, NO_FILTERS} from '../model/choice';
import {isForeign, isPlaceholder, report} from '../model/data';
import {exactStallCount, SeenStall} from '../model/stalls';
import {summedBy, totalOf, Waits} from '../model/waits';
import {nanosIn, watchedPeriods} from '../model/watching';
import {formatCount, formatDuration} from '../model/words';

import {adviceParagraphs, button, byId, fill, html, paragraphs} from './dom';
import {choose} from './navigation';
import {openStall} from './stalls';

// As for the verdict, a wait of this length is an outage.
const OUTAGE = 1e9;

interface Finding {
  sentences: string[];
  advice: string[];
  action?: HTMLElement;
}

function ofEverything(): Finding {
  const {sentences, advice, waiter, on} = report.verdict;
  const narrow = () => choose({...NO_FILTERS, waiter, on});
  const action = waiter ? button('lead', narrow, {class: 'plain'}, 'Show these waits') : undefined;
  return {sentences, advice, action};
}

// Only a stall can show that a holder is a victim too, so a long one speaks before any row.
function ofThisView({sums}: Waits, [worst]: SeenStall[]): Finding {
  const lead = summedBy(sums, 'waiter', 'on', 'holderWords', 'relation')
                   .find(({row}) => row.on !== '(merged)');
  if (worst && (worst.deadlock || worst.duration >= OUTAGE || !lead)) {
    const action =
        button('lead', () => openStall(worst.stall.id), {class: 'plain'}, 'Open this stall');
    const [first, ...rest] = worst.stall.sentences;
    return {
      sentences: [`The worst stall here: ${first}`, ...rest],
      advice: worst.stall.advice,
      action
    };
  }
  if (!lead)
    return {
      sentences: [sums.length > 0 ? 'Only merged rows are here.' : 'No waits match the filters.'],
      advice: []
    };
  const {row, total} = lead;
  const holder = row.relation === 'self' ? 'Its own tasks held it.' :
      isPlaceholder(row.holder)          ? `No culprit is proved ${row.holderWords}.` :
                                           `${row.holder} held it.`;
  const most = `The most waiting here: ${row.waiter}, for ${formatDuration(total)} on ${
      row.about || row.on}.`;
  return {sentences: [most, holder], advice: row.advice.split('\n')};
}

export function drawVerdict(waits: Waits, stalls: SeenStall[]): void {
  const narrowed = isNarrowed(waits.filters);
  const {sentences: [headline, ...rest], advice, action} =
      narrowed ? ofThisView(waits, stalls) : ofEverything();
  byId('headline').textContent = headline;
  fill(byId('findings'), ...paragraphs(rest));
  fill(byId('advice'), ...adviceParagraphs(advice));
  const whole = `The verdict on all the events: ${report.verdict.sentences.join(' ')}`;
  fill(byId('whole'), action, narrowed && html('p', {}, whole));
}

export function drawFigures({sums, filters}: Waits, stalls: SeenStall[]): void {
  const [all, foreign, own] = [
    sums,
    sums.filter(({row}) => isForeign(row)),
    sums.filter(({row}) => row.relation === 'self'),
  ].map(totalOf);
  const count = exactStallCount(filters, stalls);
  const figures = [
    ['All waiting', formatDuration(all)],
    ['Held by others', formatDuration(foreign)],
    ['Held by itself', formatDuration(own)],
    ['Holder unknown', formatDuration(all - foreign - own)],
    ['Stalls', count === undefined ? `${formatCount(stalls.length)}+` : formatCount(count)],
    ['Watched', formatDuration(nanosIn(watchedPeriods(filters)))],
  ];
  fill(
      byId('figures'),
      ...figures.map(
          ([title, value]) => html('div', {}, html('dt', {}, title), html('dd', {}, value))));
}

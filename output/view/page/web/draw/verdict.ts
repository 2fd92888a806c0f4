// The words and figures at the top.
import {isNarrowed, NO_FILTERS} from '../model/choice';
import {incidents, isForeign, report, rows, Stall} from '../model/data';
import {exactStallCount, incidentsIn} from '../model/stalls';
import {totalOf, Waits} from '../model/waits';
import {nanosIn, watchedPeriods} from '../model/watching';
import {formatCount, formatDuration} from '../model/words';

import {adviceParagraphs, button, byId, fill, html, paragraphs} from './dom';
import {choose} from './navigation';
import {openStall} from './stalls';

// The words of a finding are the judge's. The page only chooses which to show.
interface Finding {
  sentences: string[];
  advice: string[];
  others: string[];
  action?: HTMLElement;
}

function ofEverything(): Finding {
  if (incidents.length === 0) return report.verdict;
  const {waiter, on} = incidents[0];
  // A wait for a CPU has no rows, and those of a frozen file system go by its lock.
  const hasRows = rows.some((row) => row.waiter === waiter && row.on === on);
  const narrow = () => choose({...NO_FILTERS, waiter, on: hasRows ? on : ''});
  return {...report.verdict, action: button('lead', narrow, {class: 'plain'}, 'Show these waits')};
}

function withoutIncident({sums, filters}: Waits): string {
  if (nanosIn(watchedPeriods(filters)) === 0 && sums.length === 0)
    return 'Nothing was watched here.';
  if (incidents.length < report.incidentCount) return 'None of the worst incidents is here.';
  return sums.length > 0 ? 'No incident matches the filters.' : 'No waits match the filters.';
}

function ofThisView(waits: Waits, [stall]: Stall[]): Finding {
  const [worst, ...rest] = incidentsIn(waits.filters);
  return {
    sentences: worst?.sentences ?? [withoutIncident(waits)],
    advice: worst?.advice ?? [],
    others: rest.slice(0, 4).map(({sentences}) => `Also: ${sentences.join(' ')}`),
    action: stall &&
        button('lead', () => openStall(stall.id), {class: 'plain'}, 'Open the worst stall here'),
  };
}

export function drawVerdict(waits: Waits, stalls: Stall[]): void {
  const narrowed = isNarrowed(waits.filters);
  const {sentences: [headline, ...rest], advice, others, action} =
      narrowed ? ofThisView(waits, stalls) : ofEverything();
  byId('headline').textContent = headline;
  fill(byId('findings'), ...paragraphs(rest));
  fill(byId('advice'), ...adviceParagraphs(advice));
  fill(byId('others'), ...paragraphs(others));
  const whole = `The verdict on all the events: ${report.verdict.sentences.join(' ')}`;
  fill(byId('whole'), action, narrowed && html('p', {}, whole));
}

export function drawFigures({sums, filters}: Waits, stalls: Stall[]): void {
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

// The totals of the chosen view, which stay at the top of the window.
import {Incident, isForeign, Stall} from '../model/data';
import {exactIncidentCount, exactStallCount} from '../model/findings';
import {totalOf, Waits} from '../model/waits';
import {nanosIn, unwatchedTime, watchedPeriods} from '../model/watching';
import {formatCount, formatDuration} from '../model/words';

import {byId, fill, html} from './dom';

function formatNumberOf(seen: unknown[], exact: number|undefined): string {
  return exact === undefined ? `${formatCount(seen.length)}+` : formatCount(exact);
}

export function drawFigures({sums, filters}: Waits, incidents: Incident[], stalls: Stall[]): void {
  const [all, foreign, own] = [
    sums,
    sums.filter(({row}) => isForeign(row)),
    sums.filter(({row}) => row.relation === 'self'),
  ].map(totalOf);
  const figures = [
    ['Incidents', formatNumberOf(incidents, exactIncidentCount(filters, incidents))],
    ['Stalls', formatNumberOf(stalls, exactStallCount(filters, stalls))],
    ['All waiting', formatDuration(all)],
    ['Held by others', formatDuration(foreign)],
    ['Held by itself', formatDuration(own)],
    ['Holder unknown', formatDuration(all - foreign - own)],
    ['Watched', formatDuration(nanosIn(watchedPeriods(filters)))],
  ];
  const unwatched = unwatchedTime(filters);
  if (unwatched > 0) figures.push(['Not watched', formatDuration(unwatched)]);
  fill(
      byId('figures'),
      ...figures.map(
          ([title, value]) => html('div', {}, html('dt', {}, title), html('dd', {}, value))));
}

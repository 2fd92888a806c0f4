// The tables of rows, causes, pressure and hosts.
import {hosts, isForeign, PRESSURES, Row, Stall} from '../model/data';
import {Pressure, pressureIn} from '../model/pressure';
import {longestWithin, Sum, summedBy, totalOf, Waits} from '../model/waits';
import {nanosIn, watchedPeriods} from '../model/watching';
import {formatCount, formatDuration, formatShare} from '../model/words';

import {adviceParagraphs, byId, html} from './dom';
import {nameButton} from './names';
import {Column, drawTable} from './table';

function figure<Item>(
    title: string, value: (item: Item) => number, format = formatDuration): Column<Item> {
  return {title, value, cell: (item) => format(value(item)), isFigure: true};
}

function named(title: string, field: 'waiter'|'on'): Column<Sum> {
  return {title, value: ({row}) => row[field], cell: ({row}) => nameButton(field, row[field])};
}

function sumColumns(all: number): Array<Column<Sum>> {
  return [
    figure('Total', ({total}) => total),
    figure('Share', ({total}) => total, (total) => formatShare(total, all)),
    figure('Waits', ({count}) => count, formatCount),
  ];
}

function holderOf(row: Row): HTMLElement {
  const shown = row.relation === 'self' ? '(itself)' : row.holderWords;
  const made = nameButton('holder', row.holder, shown);
  made.classList.toggle('blame', isForeign(row));
  return made;
}

export function drawRows({sums}: Waits): void {
  drawTable<Sum>({
    id: 'rows',
    items: summedBy(sums, 'waiter', 'on', 'holderWords', 'relation'),
    columns: [
      named('Waiter', 'waiter'),
      named('Lock or [cause]', 'on'),
      {title: 'Holder', value: ({row}) => row.holderWords, cell: ({row}) => holderOf(row)},
      {title: 'Relation', value: ({row}) => row.relation},
      ...sumColumns(totalOf(sums)),
      figure(
          'Longest', (sum) => longestWithin(sum) ?? -1, (ns) => ns < 0 ? '-' : formatDuration(ns)),
    ],
    empty: 'No waiting here.',
  });
}

function adviceOn({about, advice}: Row): HTMLElement|undefined {
  if (!advice) return undefined;
  return html('details', {}, html('summary', {}, about), ...adviceParagraphs(advice.split('\n')));
}

export function drawCauses({sums}: Waits): void {
  drawTable<Sum>({
    id: 'causes',
    items: summedBy(sums, 'on'),
    columns: [
      named('Lock or [cause]', 'on'),
      {
        title: 'What it is, and what to do',
        value: ({row}) => row.about,
        cell: ({row}) => adviceOn(row)
      },
      ...sumColumns(totalOf(sums)),
    ],
    empty: 'No waiting here.',
  });
}

export function drawPressure(waits: Waits): void {
  const watched = new Map<string, number>();
  const watchedOn = (host: string) => {
    const time = watched.get(host) ?? nanosIn(watchedPeriods({...waits.filters, host}));
    watched.set(host, time);
    return time;
  };
  const share = (title: string, i: number): Column<Pressure> => ({
    title,
    value: ({host, times}) => times[i] / watchedOn(host),
    cell: ({host, times}) => times[i] < 0 ?
        '-' :
        html('span', {title: formatDuration(times[i])}, formatShare(times[i], watchedOn(host))),
    isFigure: true,
  });
  const items = pressureIn(waits);
  byId('pressure-section').hidden = items.length === 0;
  drawTable<Pressure>({
    id: 'pressure',
    items,
    columns: [
      {
        title: 'Workload',
        value: ({waiter}) => waiter,
        cell: ({waiter}) => nameButton('waiter', waiter)
      },
      hosts.length > 1 && {title: 'Host', value: ({host}) => host},
      ...PRESSURES.map(share),
    ],
    empty: '',
  });
}

export function drawHosts({filters, sums}: Waits, stalls: Stall[]): void {
  byId('hosts-section').hidden = hosts.length < 2;
  const totals = new Map(summedBy(sums, 'host').map(({row, total}) => [row.host, total]));
  const totalOn = (host: string) => totals.get(host) ?? 0;
  drawTable<string>({
    id: 'hosts',
    items: (filters.host ? [filters.host] : [...hosts]).sort((a, b) => totalOn(b) - totalOn(a)),
    columns: [
      {title: 'Host', value: (host) => host, cell: (host) => nameButton('host', host)},
      figure('Waiting', totalOn),
      figure('Stalls', (host) => stalls.filter((stall) => stall.host === host).length, formatCount),
      figure('Watched', (host) => nanosIn(watchedPeriods({...filters, host}))),
    ],
    empty: '',
  });
}

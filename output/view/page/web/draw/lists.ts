// Draws the tables of waits by waiter and holder, of locks and causes, of pressure, and of hosts.
import {hosts, Incident, ITSELF, PRESSURES, Row, Stall} from '../model/data';
import {CulpritTest} from '../model/findings';
import {Pressure, pressureIn} from '../model/pressure';
import {instancesIn, longestWithin, Sum, summedBy, totalOf, Waits} from '../model/waits';
import {nanosIn, watchedPeriods} from '../model/watching';
import {formatDuration, formatShare} from '../model/words';

import {byId, html} from './dom';
import {breakable, nameButton} from './names';
import {Column, countColumn, drawTable, durationColumn} from './table';

const MOST_INSTANCES = 3;

function named(title: string, field: 'waiter'|'on'): Column<Sum> {
  return {title, value: ({row}) => row[field], cell: ({row}) => nameButton(field, row[field])};
}

function sumColumns(all: number): Array<Column<Sum>> {
  return [
    durationColumn('Total', ({total}) => total),
    {
      title: 'Share',
      value: ({total}) => total,
      cell: ({total}) => formatShare(total, all),
      isFigure: true
    },
    countColumn('Waits', ({count}) => count),
  ];
}

function holderOf(row: Row, isCulprit: CulpritTest): HTMLElement {
  if (row.relation === 'self') return nameButton('holder', row.holder, ITSELF);
  return nameButton('holder', row.holder, row.holderWords, isCulprit(row.waiter, row.holder));
}

function longestCell(sum: Sum): string {
  const longest = longestWithin(sum);
  return longest === undefined ? '-' : formatDuration(longest);
}

export function drawRows({sums}: Waits, isCulprit: CulpritTest): void {
  drawTable<Sum>({
    id: 'rows',
    items: summedBy(sums, 'waiter', 'on', 'holderWords', 'relation'),
    columns: [
      named('Waiter', 'waiter'),
      named('Lock or [cause]', 'on'),
      {
        title: 'Holder',
        value: ({row}) => row.holderWords,
        cell: ({row}) => holderOf(row, isCulprit)
      },
      {title: 'Relation', value: ({row}) => row.relation},
      ...sumColumns(totalOf(sums)),
      {
        title: 'Longest',
        value: (sum) => longestWithin(sum) ?? -1,
        cell: longestCell,
        isFigure: true
      },
    ],
    empty: 'No waiting',
  });
}

function instanceList(instances: Array<[string, number]>): HTMLElement {
  const items =
      instances.slice(0, MOST_INSTANCES)
          .map(
              ([name, total]) =>
                  html('span', {}, ...breakable(name), ' ', html('b', {}, formatDuration(total))));
  return html('div', {class: 'instances'}, ...items);
}

export function drawCauses(waits: Waits): void {
  const instancesOf = instancesIn(waits);
  drawTable<Sum>({
    id: 'causes',
    items: summedBy(waits.sums, 'on'),
    columns: [
      named('Lock or [cause]', 'on'),
      ...sumColumns(totalOf(waits.sums)),
      {
        title: 'Mostly on',
        value: ({row}) => instancesOf(row.on)[0]?.[0] ?? '',
        cell: ({row}) => instanceList(instancesOf(row.on)),
      },
      {
        title: 'To learn more',
        value: ({row}) => row.topic,
        cell: ({row}) => row.topic && html('code', {}, `lockblame explain ${row.topic}`),
      },
    ],
    empty: 'No waiting',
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

export function drawHosts({filters, sums}: Waits, incidents: Incident[], stalls: Stall[]): void {
  byId('hosts-section').hidden = hosts.length < 2;
  const totals = new Map(summedBy(sums, 'host').map(({row, total}) => [row.host, total]));
  const totalOn = (host: string) => totals.get(host) ?? 0;
  const numberOf = (title: string, found: Array<Incident|Stall>) => {
    const byHost = d3.group(found, ({host}) => host);
    return countColumn(title, (host: string) => byHost.get(host)?.length ?? 0);
  };
  drawTable<string>({
    id: 'hosts',
    items: (filters.host ? [filters.host] : [...hosts]).sort((a, b) => totalOn(b) - totalOn(a)),
    columns: [
      {title: 'Host', value: (host) => host, cell: (host) => nameButton('host', host)},
      numberOf('Incidents', incidents),
      numberOf('Stalls', stalls),
      durationColumn('Waiting', totalOn),
      durationColumn('Watched', (host) => nanosIn(watchedPeriods({...filters, host}))),
    ],
    empty: '',
  });
}

// Everything that the reader has chosen. It is stored after the # of the URL, so a view can be
// reloaded or shared.
import {report, Row, text} from './data';
import {formatIso} from './words';

export interface Filters {
  host: string;  // an empty name matches everything
  waiter: string;
  holder: string;
  on: string;
  notWaiter: string[];
  notHolder: string[];
  from: number;  // keeps the reporting windows that end after `from` and no later than `to`
  to: number;
}

export interface Choice extends Filters {
  split: string;
  kind: string;  // `kind`, `incident` and `stall` are the ids of the expanded rows in three tables
  incident: string;
  stall: string;
  sort: string[];  // each is TABLE.COLUMN, with a minus for falling order, as in "stalls.-Lasted"
  find: string;
  waiterZoom: string[];
  holderZoom: string[];
}

export const NO_FILTERS: Filters = {
  host: '',
  waiter: '',
  holder: '',
  on: '',
  notWaiter: [],
  notHolder: [],
  from: -Infinity,
  to: Infinity,
};

const WORDS =
    ['host', 'waiter', 'holder', 'on', 'split', 'kind', 'incident', 'stall', 'find'] as const;
const LISTS = ['notWaiter', 'notHolder', 'sort', 'waiterZoom', 'holderZoom'] as const;

// The page has sums only for whole steps of `report.step` milliseconds, so a period is widened to
// whole steps, and to at least one. It is also kept within the period for which the page was made,
// so that in the equivalent command `--since` never comes after `--until`.
function inWholeSteps(from: number, to: number): Pick<Filters, 'from'|'to'> {
  const {origin: {since, until}, step} = report;
  const lowest = Math.floor(((since ?? -Infinity) - 1) / step);
  const highest = Math.ceil((until ?? Infinity) / step);
  const within = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);
  const first = from === -Infinity ? from : within(Math.floor(from / step), lowest, highest - 1);
  const after =
      to === Infinity ? to : within(Math.ceil(to / step), Math.max(first, lowest) + 1, highest);
  return {from: first * step, to: after * step};
}

export function fromAddress(hash: string): Choice {
  const query = new URLSearchParams(hash.slice(1));
  const [from, to] = ['from', 'to'].map((name) => Date.parse(query.get(name) ?? ''));
  return {
    ...Object.fromEntries(WORDS.map((name) => [name, query.get(name) ?? ''])),
    ...Object.fromEntries(LISTS.map((name) => [name, query.getAll(name)])),
    ...inWholeSteps(Number.isNaN(from) ? -Infinity : from, Number.isNaN(to) ? Infinity : to),
  } as Choice;
}

export function toAddress(choice: Choice): string {
  const query = new URLSearchParams();
  for (const name of ['from', 'to'] as const) {
    if (Number.isFinite(choice[name])) query.set(name, formatIso(choice[name]));
  }
  for (const name of [...WORDS, ...LISTS]) {
    for (const value of [choice[name]].flat()) {
      if (value) query.append(name, value);
    }
  }
  return `#${query}`;
}

export function isNarrowed(filters: Filters): boolean {
  const {host, waiter, holder, on, notWaiter, notHolder, from, to} = filters;
  return [host, waiter, holder, on, notWaiter, notHolder].some(({length}) => length > 0) ||
      [from, to].some(Number.isFinite);
}

export function keepsHost(filters: Filters, host: string): boolean {
  return !filters.host || filters.host === host;
}

export function keepsWaiter(filters: Filters, waiter: string): boolean {
  return (!filters.waiter || filters.waiter === waiter) && !filters.notWaiter.includes(waiter);
}

const aliasesByHolder = d3.group(report.holderAliases, ([holder]) => text(holder));

// As with `lockblame report --holder`, the name "db" also matches db.service, and the container db
// of any pod.
export function keepsHolder(filters: Filters, holder: string): boolean {
  const chooses = (name: string) =>
      name === holder || aliasesByHolder.get(holder)?.some(([, alias]) => text(alias) === name);
  return (!filters.holder || Boolean(chooses(filters.holder))) && !filters.notHolder.some(chooses);
}

export function keepsWait(filters: Filters, wait: Pick<Row, 'host'|'waiter'|'on'>): boolean {
  return keepsHost(filters, wait.host) && keepsWaiter(filters, wait.waiter) &&
      (!filters.on || filters.on === wait.on);
}

// The filters' period as a range of the timeline's steps: the first, and the one after the last.
// They count from `report.firstStep`, as the step numbers in the page's data do.
export function chosenSteps(filters: Filters): number[] {
  return [filters.from, filters.to].map((time) => time / report.step - report.firstStep);
}

// The waiting that the filters keep, and its sums.
import {chosenSteps, Filters, keepsHolder, keepsWait, NO_FILTERS} from './choice';
import {report, Row, rows, text} from './data';

export interface Sum {
  row: Row;  // where several rows are summed, the one with the most waiting
  total: number;
  count: number;
  longest: number;
}

export interface Waits {
  filters: Filters;
  isKept: boolean[];  // for each index in `rows`, whether that row matches the filters
  sums: Sum[];        // heaviest first
}

function heaviestFirst(a: Sum, b: Sum): number {
  return b.total - a.total;
}

function addTo(sum: Sum, total: number, count: number, longest: number): void {
  sum.total += total;
  sum.count += count;
  sum.longest = Math.max(sum.longest, longest);
}

// `table` is a flat list of records of `width` numbers, each starting with an index in `rows` and a
// step of the timeline. Calls `visit` with the offset of each record that matches the filters.
export function forEachKept(
    waits: Waits, table: number[], width: number, visit: (at: number) => void): void {
  const [first, after] = chosenSteps(waits.filters);
  for (let at = 0; at < table.length; at += width) {
    if (waits.isKept[table[at]] && table[at + 1] >= first && table[at + 1] < after) visit(at);
  }
}

export function waitsIn(filters: Filters): Waits {
  const isKept = rows.map((row) => keepsWait(filters, row) && keepsHolder(filters, row.holder));
  const waits: Waits = {filters, isKept, sums: []};
  const sums = rows.map((row) => ({row, total: 0, count: 0, longest: 0}));
  const {cells} = report;
  forEachKept(
      waits, cells, 5, (at) => addTo(sums[cells[at]], cells[at + 2], cells[at + 3], cells[at + 4]));
  waits.sums = sums.filter(({total, count}) => total + count > 0).sort(heaviestFirst);
  return waits;
}

export const allWaits = waitsIn(NO_FILTERS);

export function totalOf(sums: Sum[]): number {
  return d3.sum(sums, ({total}) => total);
}

// One sum for each set of values of these fields, heaviest first.
export function summedBy(sums: Sum[], ...fields: Array<keyof Row>): Sum[] {
  const groups = new Map<string, Sum>();
  for (const sum of sums) {
    const key = fields.map((field) => sum.row[field]).join('\n');
    const group = groups.get(key);
    if (group) {
      addTo(group, sum.total, sum.count, sum.longest);
    } else {
      groups.set(key, {...sum});
    }
  }
  return [...groups.values()].sort(heaviestFirst);
}

export function ranked(sums: Sum[], field: keyof Row): string[] {
  return summedBy(sums, field).map(({row}) => row[field]);
}

// The longest wait to show beside a total, by the same rule as lengths_within() in
// analysis/sums/sums.cpp. It is capped at the total. It is undefined if much of the total comes
// from waits that were counted elsewhere, as when a wait ends after the chosen period.
export function longestWithin({total, count, longest}: Sum): number|undefined {
  const mean = Math.floor(total / count);
  if (count === 0 || mean - longest > Math.floor(longest / 10)) return undefined;
  return count === 1 ? mean : Math.min(Math.max(longest, mean), total);
}

// Returns a function that lists, for a lock or cause, the particular files or the like that were
// waited for. Each comes with its total waiting, and the largest comes first.
export function instancesIn(waits: Waits): (on: string) => Array<[string, number]> {
  const totals = new Map<string, Map<string, number>>();
  const table = report.instanceCells;
  forEachKept(waits, table, 4, (at) => {
    const [{on}, name] = [rows[table[at]], text(table[at + 2])];
    const byName = totals.get(on) ?? new Map<string, number>();
    totals.set(on, byName.set(name, (byName.get(name) ?? 0) + table[at + 3]));
  });
  return (on) => [...totals.get(on) ?? []].sort((a, b) => b[1] - a[1]);
}

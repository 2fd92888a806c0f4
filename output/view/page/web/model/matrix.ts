import {OTHERS} from './bars';
import {Filters} from './choice';
import {ranked, Sum} from './waits';

const MOST_WAITERS = 10;
const MOST_HOLDERS = 5;

export interface Axis {
  names: string[];
  placeOf(name: string): number;
  // The filter that narrows the page to one row or column of the matrix. For "(others)", it
  // excludes all the names that have a row or column of their own.
  filterFor(place: number): Partial<Filters>;
}

export interface Matrix {
  waiters: Axis;
  holders: Axis;
  cells: number[][];
}

function axisOf(sums: Sum[], filters: Filters, field: 'waiter'|'holder', most: number): Axis {
  const all = ranked(sums, field);
  const named = all.slice(0, most);
  const leftOut = field === 'waiter' ? 'notWaiter' : 'notHolder';
  return {
    names: all.length > most ? [...named, OTHERS] : named,
    placeOf: (name) => named.includes(name) ? named.indexOf(name) : most,
    filterFor: (place) =>
        place < most ? {[field]: named[place]} : {[leftOut]: [...filters[leftOut], ...named]},
  };
}

export function matrixOf(sums: Sum[], filters: Filters): Matrix {
  const waiters = axisOf(sums, filters, 'waiter', MOST_WAITERS);
  const holders = axisOf(sums, filters, 'holder', MOST_HOLDERS);
  const cells = waiters.names.map(() => holders.names.map(() => 0));
  for (const {row, total} of sums) {
    cells[waiters.placeOf(row.waiter)][holders.placeOf(row.holder)] += total;
  }
  return {waiters, holders, cells};
}

// A table that can be sorted by any column and has a button to show more rows. One of its rows can
// be expanded to show details.
import {Choice} from '../model/choice';
import {formatCount, formatDuration} from '../model/words';

import {button, byId, Child, fill, html} from './dom';
import {choose, chosen, redraw} from './navigation';

const FIRST_SHOWN = 10;
const MORE_SHOWN = 500;

export interface Column<Item> {
  title: string;
  value: (item: Item) => string | number;  // what it is sorted by
  cell?: (item: Item) => Child;
  isFigure?: boolean;
}

export interface Table<Item> {
  id: string;
  columns: Array<Column<Item>|false>;
  items: Item[];
  empty: string;
  opened?: Item;
  details?: Node;
}

export function durationColumn<Item>(title: string, value: (item: Item) => number): Column<Item> {
  return {title, value, cell: (item) => formatDuration(value(item)), isFigure: true};
}

export function countColumn<Item>(title: string, value: (item: Item) => number): Column<Item> {
  return {title, value, cell: (item) => formatCount(value(item)), isFigure: true};
}

// Opens or closes a row of this table. An open row gets the keyboard focus, and is scrolled into
// view together with as much of its details as fits.
export function toggleRow(table: string, change: Partial<Choice>): void {
  choose(change);
  const opener = byId(table).querySelector<HTMLElement>('[aria-expanded=true]');
  const row = opener?.closest('tr');
  opener?.focus({preventScroll: true});
  row?.nextElementSibling?.scrollIntoView({block: 'nearest'});
  row?.scrollIntoView({block: 'nearest'});
}

export function openerFor(
    table: string, field: 'kind'|'incident'|'stall', id: string, isOpen: boolean,
    words: string): HTMLElement {
  return button(
      `${field} ${id}`, () => toggleRow(table, {[field]: isOpen ? '' : id}),
      {class: 'opener', 'aria-expanded': isOpen}, words);
}

const shownIn = new Map<string, number>();

function sorted<Item>(items: Item[], column: Column<Item>, direction: number): Item[] {
  return [...items].sort((a, b) => {
    const [first, second] = [column.value(a), column.value(b)];
    return first === second ? 0 : first < second ? -direction : direction;
  });
}

// Returns 1 if the table is sorted by this column in rising order, -1 if in falling order, and 0 if
// it is not sorted by this column.
function directionOf(id: string, title: string, sort: string[]): number {
  return sort.includes(`${id}.${title}`) ? 1 : sort.includes(`${id}.-${title}`) ? -1 : 0;
}

function heading<Item>(id: string, column: Column<Item>, sort: string[]): HTMLElement {
  const direction = directionOf(id, column.title, sort);
  const descends = direction === 0 ? column.isFigure : direction > 0;
  const next = [
    ...sort.filter((each) => !each.startsWith(`${id}.`)),
    `${id}.${descends ? '-' : ''}${column.title}`,
  ];
  const attributes = {
    scope: 'col',
    class: column.isFigure ? 'figure' : undefined,
    'aria-sort': ['descending', undefined, 'ascending'][direction + 1],
  };
  return html(
      'th', attributes,
      button(`sort ${column.title}`, () => choose({sort: next}), {}, column.title));
}

function line<Item>(columns: Array<Column<Item>>, item: Item): HTMLElement {
  const cells = columns.map(
      ({title, value, cell, isFigure}) => html(
          'td', {'data-title': title, class: isFigure ? 'figure' : undefined},
          cell ? cell(item) : String(value(item))));
  return html('tr', {}, ...cells);
}

function moreButton(id: string, shown: number, all: number): Child {
  const more = () => {
    shownIn.set(id, shown + MORE_SHOWN);
    redraw();
  };
  const words = all - shown > MORE_SHOWN ? `Show ${MORE_SHOWN} more of` : 'Show all';
  return shown < all && button('more', more, {class: 'plain more'}, `${words} ${formatCount(all)}`);
}

export function drawTable<Item>(table: Table<Item>): void {
  const {id, opened} = table;
  if (table.items.length === 0) {
    fill(byId(id), html('p', {class: 'placeholder'}, table.empty));
    return;
  }
  const columns = table.columns.filter((column): column is Column<Item> => column !== false);
  const {sort} = chosen();
  const by = columns.find(({title}) => directionOf(id, title, sort) !== 0);
  const items = by ? sorted(table.items, by, directionOf(id, by.title, sort)) : table.items;
  const count = shownIn.get(id) ?? FIRST_SHOWN;
  const shown = items.filter((item, place) => place < count || item === opened);
  const details =
      html('tr', {class: 'details'}, html('td', {colspan: columns.length}, table.details));
  const lines = shown.flatMap((item) => [line(columns, item), item === opened && details]);
  const head = html('tr', {}, ...columns.map((column) => heading(id, column, sort)));
  fill(
      byId(id),
      html('table', {class: 'list'}, html('thead', {}, head), html('tbody', {}, ...lines)),
      moreButton(id, count, items.length));
}

// The controls that narrow the page, and a chip for each filter that is on.
import {Choice, Filters, isNarrowed, NO_FILTERS} from '../model/choice';
import {commandFor} from '../model/command';
import {hosts, rows, stalls} from '../model/data';
import {STEPS, stepStart} from '../model/watching';
import {formatIso, formatPeriod} from '../model/words';

import {button, byId, fill, html} from './dom';
import {breakable} from './names';
import {choose, stepsTaken} from './navigation';

const NAMED = {
  host: 'Host',
  waiter: 'Waiter',
  holder: 'Holder',
  on: 'Lock or cause'
};
const FIELDS = Object.keys(NAMED) as Array<keyof typeof NAMED>;

function namesOf(field: keyof typeof NAMED): string[] {
  if (field === 'host') return hosts;
  const inStalls = field !== 'holder' ?
      stalls.map((stall) => stall[field]) :
      stalls.flatMap(({holder, rootCause}) => [holder, rootCause]);
  return [...new Set([...rows.map((row) => row[field]), ...inStalls])].filter(Boolean).sort();
}

function periodOf(filters: Filters): number[] {
  return [
    Number.isFinite(filters.from) ? filters.from : stepStart(0),
    Number.isFinite(filters.to) ? filters.to : stepStart(STEPS),
  ];
}

export function setUpFilters(): void {
  for (const field of FIELDS) {
    const select = byId<HTMLSelectElement>(field);
    fill(
        select,
        ...['', ...namesOf(field)].map((name) => html('option', {value: name}, name || 'All')));
    select.onchange = () => choose({[field]: select.value});
  }
  byId('host-field').hidden = hosts.length < 2;
  byId('period').onsubmit = (event) => {
    event.preventDefault();
    const [from, to] = ['from', 'to'].map((id) => byId<HTMLInputElement>(id).valueAsNumber);
    choose({from: Math.min(from, to), to: Math.max(from, to)});
  };
}

function chip(title: string, value: string, off: Partial<Filters>): HTMLElement {
  const attributes = {class: 'plain chip', 'aria-label': `${title}: ${value}. Remove this filter`};
  return button(
      `chip ${title}`, () => choose(off), attributes, `${title}: `,
      html('b', {}, ...breakable(value)));
}

function chips(filters: Filters): HTMLElement[] {
  const [from, to] = periodOf(filters);
  const made = FIELDS.filter((field) => filters[field])
                   .map((field) => chip(NAMED[field], filters[field], {[field]: ''}));
  if ([filters.from, filters.to].some(Number.isFinite)) {
    made.unshift(chip('Period', formatPeriod(from, to), {from: -Infinity, to: Infinity}));
  }
  for (const [field, title] of [['notWaiter', 'Waiters'], ['notHolder', 'Holders']] as const) {
    const names = filters[field];
    const listed = names.length > 3 ? `${names[0]} and ${names.length - 1} more` : names.join(', ');
    if (names.length > 0) made.push(chip(`${title} other than`, listed, {[field]: []}));
  }
  return made;
}

export function drawFilters(choice: Choice): void {
  for (const field of FIELDS) byId<HTMLSelectElement>(field).value = choice[field];
  const [from, to] = periodOf(choice);
  byId<HTMLInputElement>('from').value = formatIso(from).slice(0, 19);
  byId<HTMLInputElement>('to').value = formatIso(Math.ceil(to / 1000) * 1000).slice(0, 19);
  fill(
      byId('chips'), ...chips(choice),
      stepsTaken() > 0 &&
          button('undo', () => history.back(), {class: 'plain', id: 'undo'}, 'Undo'),
      isNarrowed(choice) &&
          button(
              'clear', () => choose(NO_FILTERS), {class: 'plain', id: 'clear'}, 'Show everything'));
  byId('command').textContent = commandFor(choice);
}

// The controls that narrow the page, and a chip for each filter that is on.
import {Choice, Filters, isNarrowed, NO_FILTERS} from '../model/choice';
import {commandFor, optionsFor} from '../model/command';
import {hosts} from '../model/data';
import {STEPS, stepStart} from '../model/watching';
import {formatMoment, formatPeriod, parseMoment} from '../model/words';

import {button, byId, fill, html} from './dom';
import {breakable, CHOICES} from './names';
import {choose, stepsTaken, undo} from './navigation';

const NAMED = {
  host: 'Host',
  waiter: 'Waiter',
  holder: 'Holder',
  on: 'Lock or cause'
};
const FIELDS = Object.keys(NAMED) as Array<keyof typeof NAMED>;

function periodOf(filters: Filters): number[] {
  return [
    Number.isFinite(filters.from) ? filters.from : stepStart(0),
    Number.isFinite(filters.to) ? filters.to : stepStart(STEPS),
  ];
}

function setUpSelect(field: keyof typeof NAMED): void {
  const select = byId<HTMLSelectElement>(field);
  const names = ['', ...[...CHOICES[field]].filter(Boolean).sort()];
  fill(select, ...names.map((name) => html('option', {value: name}, name || 'All')));
  // In a select, each press of an arrow key fires a change. The changes share one `gesture` object
  // until the select is focused or clicked again, so that Undo reverts them all at once.
  let gesture = {};
  select.onfocus = select.onpointerdown = () => gesture = {};
  select.onchange = () => choose({[field]: select.value}, gesture);
}

function setUpPeriod(): void {
  const inputs = ['from', 'to'].map((id) => byId<HTMLInputElement>(id));
  for (const input of inputs) {
    input.oninput = () => input.setCustomValidity(
        Number.isNaN(parseMoment(input.value)) ? 'Give a time such as 2026-01-09 10:15:00.' : '');
  }
  byId('period').onsubmit = (event) => {
    event.preventDefault();
    const [from, to] = inputs.map(({value}) => parseMoment(value));
    choose({from: Math.min(from, to), to: Math.max(from, to)});
  };
}

export function setUpFilters(): void {
  FIELDS.forEach(setUpSelect);
  setUpPeriod();
  byId('host-field').hidden = hosts.length < 2;
  byId('undo').onclick = undo;
  const given = optionsFor(NO_FILTERS);
  byId('given').hidden = given.length === 0;
  byId('given-options').textContent = given.join(' ');
  byId('view-command').hidden = !commandFor(NO_FILTERS);
}

// Fills the "from" and "to" inputs. It does so only when the period has changed, so that text which
// the reader has typed there is not lost when another filter changes.
function drawPeriod([from, to]: number[]): void {
  const form = byId('period');
  if (form.dataset.shown === `${from} ${to}`) return;
  form.dataset.shown = `${from} ${to}`;
  for (const [id, time] of Object.entries({from, to: Math.ceil(to / 1000) * 1000})) {
    const input = byId<HTMLInputElement>(id);
    input.value = formatMoment(time);
    input.setCustomValidity('');
  }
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
  drawPeriod(periodOf(choice));
  byId('undo').setAttribute('aria-disabled', String(stepsTaken() === 0));
  fill(
      byId('chips'), ...chips(choice),
      isNarrowed(choice) &&
          button(
              'clear', () => choose(NO_FILTERS), {class: 'plain', id: 'clear'}, 'Show everything'));
  byId('command').textContent = commandFor(choice);
}

// Names that narrow the page, and the colour that each keeps in every view.
import {OTHERS, Split} from '../model/bars';
import {hosts, isPlaceholder, stalls} from '../model/data';
import {allWaits, ranked} from '../model/waits';

import {button, html} from './dom';
import {choose} from './navigation';

const FIRST_COLOURS =
    ['#3b78c9', '#d9781c', '#2f9c82', '#a06cc4', '#a88d14', '#d4608a', '#2b9fc0', '#8a6a4f'];
// Turning by the golden angle keeps any few hues far apart.
const HUE_STEP = 137.5;

function ranksOf(names: string[]): Map<string, number> {
  const distinct = [...new Set(names)].filter((name) => !isPlaceholder(name));
  return new Map(distinct.map((name, rank) => [name, rank]));
}

const workloads = ranksOf([
  ...allWaits.sums.flatMap(({row}) => [row.waiter, row.holder]),
  ...stalls.flatMap(({parties}) => parties.map(({name}) => name)),
]);
const RANKS = {
  waiter: workloads,
  holder: workloads,
  on: ranksOf(ranked(allWaits.sums, 'on')),
  host: ranksOf(hosts),
};

export function colourOf(field: Split, name: string): string {
  const rank = RANKS[field].get(name);
  if (rank === undefined)
    return name === OTHERS ? '#8993a3' : name === '(unknown)' ? '#6b7686' : '#7d8a7a';
  return FIRST_COLOURS[rank] ?? d3.hcl(rank * HUE_STEP, 48, 48 + rank % 3 * 6).formatHex();
}

export function swatch(field: Split, name: string): HTMLElement {
  return html('i', {class: 'swatch', style: `background: ${colourOf(field, name)}`});
}

const TITLES = {
  waiter: 'Only the waits of',
  holder: 'Only waits for',
  on: 'Only waits on',
  host: 'Only the host'
};

// A long name breaks after its punctuation, and is never cut: its end may be all that differs.
export function breakable(name: string): Array<string|Node> {
  return name.length < 24 ? [name] :
                            name.split(/(?<=[/._])/).flatMap((part) => [part, html('wbr')]);
}

export function nameButton(field: Split, name: string, shown = name): HTMLElement {
  const attributes = {
    class: isPlaceholder(shown) ? 'name placeholder' : 'name',
    title: `${TITLES[field]} ${name}`,
  };
  return button(`${field} ${name}`, () => choose({[field]: name}), attributes, ...breakable(shown));
}

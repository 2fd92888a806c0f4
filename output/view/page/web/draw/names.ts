// Draws names as buttons that filter the page, and gives each name one colour for all the charts.
import {OTHERS, Split} from '../model/bars';
import {hosts, incidents, isPlaceholder, report, rows, stalls} from '../model/data';
import {allWaits, ranked} from '../model/waits';
import {amongWords} from '../model/words';

import {button, html} from './dom';
import {choose} from './navigation';

const FIRST_COLOURS =
    ['#3b78c9', '#d9781c', '#2f9c82', '#a06cc4', '#a88d14', '#d4608a', '#2b9fc0', '#8a6a4f'];
// The golden angle, in degrees. Stepping the hue by it keeps successive colours far apart.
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
  cause: ranksOf(ranked(allWaits.sums, 'cause')),
};

export function colourOf(field: keyof typeof RANKS, name: string): string {
  const rank = RANKS[field].get(name);
  if (rank === undefined)
    return name === OTHERS ? '#8993a3' : name === '(unknown)' ? '#6b7686' : '#7d8a7a';
  return FIRST_COLOURS[rank] ?? `lch(${48 + rank % 3 * 6} 48 ${rank * HUE_STEP % 360})`;
}

export function swatch(field: keyof typeof RANKS, name: string): HTMLElement {
  return html('i', {class: 'swatch', style: `background: ${colourOf(field, name)}`});
}

const TITLES = {
  waiter: 'Only the waits of',
  holder: 'Only waits for',
  on: 'Only waits on',
  host: 'Only the host'
};

// Lets a long name wrap after its punctuation. A name is never truncated, because its end may be
// all that tells it from another.
export function breakable(name: string): Array<string|Node> {
  return name.length < 24 ? [name] :
                            name.split(/(?<=[/._])/).flatMap((part) => [part, html('wbr')]);
}

// The holders that the reader can filter on. Stalls and incidents can name holders further along a
// chain, but a page that was made with `--holder` has no summed waits (`rows`) for those. Filtering
// on one would give other figures than the equivalent command that the page shows, so in that case
// only the holders in `rows` are offered.
function holdersToChoose(): string[] {
  const ofRows = rows.map(({holder}) => holder);
  if (report.origin.filters.some(([option]) => option === 'holder')) return ofRows;
  return [
    ...ofRows,
    ...stalls.flatMap(({holder, rootCause}) => [holder, rootCause]),
    ...incidents.flatMap(({holders}) => holders),
  ];
}

const allWaiting = [...rows, ...stalls, ...incidents];

// The names by which the page can be narrowed.
export const CHOICES: Record<Split, Set<string>> = {
  host: new Set(hosts),
  waiter: new Set(allWaiting.map(({waiter}) => waiter)),
  holder: new Set(holdersToChoose()),
  on: new Set(allWaiting.map(({on}) => on)),
};

export function nameButton(
    field: Split, name: string, shown = name, isCulprit = false): HTMLElement {
  const look = isCulprit ? 'name blame' : isPlaceholder(shown) ? 'name placeholder' : 'name';
  if (!CHOICES[field].has(name)) return html('span', {class: look}, ...breakable(shown));
  const attributes = {class: look, title: `${TITLES[field]} ${amongWords(name)}`};
  return button(`${field} ${name}`, () => choose({[field]: name}), attributes, ...breakable(shown));
}

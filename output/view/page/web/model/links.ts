// Who waits for whom, as arrows. Rows give the waits, and stalls what lies behind a holder.
import {isForeign, isPlaceholder, Row, Stall} from './data';
import {Sum, summedBy} from './waits';
import {formatDuration} from './words';

const MOST_WAITS = 8;
const MOST_CHAINS = 3;
// Beside the heaviest, anything less than this would only hide it.
const LEAST_SHARE = 1 / 30;

export interface Node {
  name: string;
  label: string;
  isCause: boolean;
}

export interface Link {
  from: Node;
  to: Node;
  label: string;
  kind: 'wait'|'chain'|'suspect';
}

function workload(name: string, waiter = ''): Node {
  return {name, label: name === waiter ? `another ${name}` : name, isCause: false};
}

function cause(name: string): Node {
  return {name, label: name, isCause: true};
}

function isSomeone(name: string): boolean {
  return !isPlaceholder(name) || name === '(kernel)';
}

function isForSomeone(row: Row): boolean {
  return isForeign(row) && isSomeone(row.holder);
}

function isForACause(row: Row): boolean {
  return row.on.startsWith('[') && !isForSomeone(row);
}

function waitLinks(sums: Sum[]): Link[] {
  const known = sums.filter(({row}) => isSomeone(row.waiter));
  const waits = [
    ...summedBy(known.filter(({row}) => isForSomeone(row)), 'waiter', 'holder'),
    ...summedBy(known.filter(({row}) => isForACause(row)), 'waiter', 'on'),
  ];
  waits.sort((a, b) => b.total - a.total);
  const heavy = waits.filter(({total}) => total >= waits[0].total * LEAST_SHARE);
  return heavy.slice(0, MOST_WAITS).flatMap(({row, total}) => {
    const to = isForSomeone(row) ? workload(row.holder, row.waiter) : cause(row.on);
    const wait: Link = {from: workload(row.waiter), to, label: formatDuration(total), kind: 'wait'};
    if (!to.isCause || !row.suspect) return [wait];
    return [wait, {from: to, to: workload(row.suspect), label: 'suspect', kind: 'suspect'}];
  });
}

function chainLinks({waiter, holder, rootCause, deadlock}: Stall): Link[] {
  const middle = workload(holder);
  const label = deadlock ? 'deadlock' : 'stuck behind';
  const links: Link[] = [
    {from: workload(waiter), to: middle, label: 'stalled', kind: 'wait'},
    {from: middle, to: workload(rootCause || waiter), label, kind: 'chain'},
  ];
  return links.filter(({from, to}) => from.label !== to.label);
}

export function linksOf(sums: Sum[], stalls: Stall[]): Link[] {
  const chains = new Map<string, Stall>();
  for (const seen of stalls) {
    const key = [seen.waiter, seen.holder, seen.rootCause].join('\n');
    const isChain = isSomeone(seen.holder) && (seen.rootCause !== '' || seen.deadlock);
    const isLong =
        seen.deadlock || seen.duration >= (chains.values().next().value?.duration ?? 0) / 3;
    if (isChain && isLong && chains.size < MOST_CHAINS && !chains.has(key)) chains.set(key, seen);
  }
  const links = new Map<string, Link>();
  for (const link of [...waitLinks(sums), ...[...chains.values()].flatMap(chainLinks)]) {
    const key = `${link.from.label}\n${link.to.label}`;
    const known = links.get(key);
    if (!known) {
      links.set(key, link);
    } else if (link.kind === 'chain' && known.kind !== 'chain') {
      links.set(key, {...link, label: `${link.label}, ${known.label}`});
    }
  }
  return [...links.values()];
}

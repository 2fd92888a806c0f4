// A flame graph reads downwards: the workload, the lock, then the stack from its outer end.
import {report, rows, text} from './data';
import {forEachKept, summedBy, Waits} from './waits';

export type Side = 'waiter'|'holder';

export interface Trace {
  workload: string;
  on: string;
  frames: string[];
  total: number;
}

// All the traces that share a path.
export interface Frame {
  name: string;
  path: string[];
  traces: Trace[];
  total: number;
}

const stacks = report.stacks.map((frames) => frames.map((id) => text(id)));

function nameAt(trace: Trace, depth: number): string|undefined {
  return depth === 0 ? trace.workload : depth === 1 ? trace.on : trace.frames[depth - 2];
}

function frameOf(path: string[], traces: Trace[]): Frame {
  const total = traces.reduce((sum, trace) => sum + trace.total, 0);
  return {name: path[path.length - 1] ?? 'all', path, traces, total};
}

export function rootOf(waits: Waits, side: Side): Frame {
  const keyOf = rows.map((row) => `${row[side]}\n${row.on}`);
  const groups = new Map<string, {bare: Trace, byStack: Map<number, Trace>}>();
  for (const {row, total} of summedBy(waits.sums, side, 'on')) {
    const bare = {workload: row[side], on: row.on, frames: [], total};
    groups.set(`${row[side]}\n${row.on}`, {bare, byStack: new Map()});
  }
  const table = side === 'waiter' ? report.waiterCells : report.holderCells;
  forEachKept(waits, table, 4, (at) => {
    const group = groups.get(keyOf[table[at]]);
    if (!group) return;
    const [stack, total] = [table[at + 2], table[at + 3]];
    const trace = group.byStack.get(stack) ?? {...group.bare, frames: stacks[stack], total: 0};
    group.byStack.set(stack, trace);
    trace.total += total;
    group.bare.total -= total;
  });
  const traces = [...groups.values()].flatMap(({bare, byStack}) => [bare, ...byStack.values()]);
  return frameOf([], traces.filter(({total}) => total > 0));
}

export function descend(root: Frame, path: string[]): Frame {
  const isOnPath = (trace: Trace) => path.every((name, depth) => nameAt(trace, depth) === name);
  return frameOf(path, root.traces.filter(isOnPath));
}

// Those with at least that much waiting, the heaviest first.
export function childrenOf(frame: Frame, least: number): Frame[] {
  const byName = new Map<string, Trace[]>();
  for (const trace of frame.traces) {
    const name = nameAt(trace, frame.path.length);
    if (name === undefined) continue;
    if (!byName.has(name)) byName.set(name, []);
    byName.get(name)?.push(trace);
  }
  return [...byName]
      .map(([name, traces]) => frameOf([...frame.path, name], traces))
      .filter(({total}) => total >= least)
      .sort((a, b) => b.total - a.total);
}

export function fits(name: string, sought: string): boolean {
  return sought !== '' && name.toLowerCase().includes(sought.toLowerCase());
}

// The waiting in stacks with such a function, and the path to it in the heaviest.
export function search(frame: Frame, sought: string): {total: number, path: string[]} {
  const depths = new Map<string[], number>();
  const depthIn = ({frames}: Trace) => {
    const depth = depths.get(frames) ?? frames.findIndex((name) => fits(name, sought));
    depths.set(frames, depth);
    return depth;
  };
  const found = frameOf([], frame.traces.filter((trace) => depthIn(trace) >= 0));
  const [best] = found.traces.sort((a, b) => b.total - a.total);
  const path = best ? [best.workload, best.on, ...best.frames.slice(0, depthIn(best) + 1)] : [];
  return {total: found.total, path};
}

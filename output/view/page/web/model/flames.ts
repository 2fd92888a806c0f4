// The data of the flame graphs. From the top down, their levels are the workload, the lock or
// cause, and then the stack's functions, outermost first.
import {report, rows, text} from './data';
import {forEachKept, summedBy, Waits} from './waits';

export type Side = 'waiter'|'holder';

export interface Trace {
  workload: string;
  on: string;
  frames: string[];
  total: number;
}

// One box of a flame graph. It holds all the traces that begin with the names in `path`.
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

// The frame's children that have at least `least` nanoseconds of waiting, the heaviest first.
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

// A reader may paste a frame as the kernel prints it, as in "vfs_write+0x2b/0x90 [ext4]".
export function soughtIn(typed: string): string {
  return typed.replace(/\+0x.*/, '').trim().toLowerCase();
}

export function fits(name: string, sought: string): boolean {
  return sought !== '' && name.toLowerCase().includes(sought);
}

// Searches this frame and those below it for a workload, lock or function whose name contains
// `sought`. Returns the total waiting of the traces that match, and the path to the match in the
// heaviest of them.
export function search(frame: Frame, sought: string): {total: number, path: string[]} {
  const pathIn = ({workload, on, frames}: Trace) => {
    const names = [workload, on, ...frames];
    const depth = names.findIndex((name, i) => i >= frame.path.length - 1 && fits(name, sought));
    return names.slice(0, depth + 1);
  };
  const found = sought ? frame.traces.filter((trace) => pathIn(trace).length > 0) : [];
  const [heaviest] = found.sort((a, b) => b.total - a.total);
  return {total: frameOf([], found).total, path: heaviest ? pathIn(heaviest) : []};
}

// When the agents watched, and which time each step's windows cover.
import {chosenSteps, Filters, keepsHost, NO_FILTERS} from './choice';
import {report, text} from './data';

export type Period = [number, number];

function forEachSpan(
    filters: Filters,
    visit: (run: number, step: number, start: number, end: number) => void): void {
  const {spans, runHosts} = report;
  const [first, after] = chosenSteps(filters);
  for (let i = 0; i < spans.length; i += 4) {
    const step = spans[i + 1];
    if (step >= first && step < after && keepsHost(filters, text(runHosts[spans[i]]))) {
      visit(spans[i], step, spans[i + 2], spans[i + 3]);
    }
  }
}

// In order and apart.
function watchesWithin(filters: Filters, from: number, to: number): Period[] {
  const all: Period[] = [];
  const {watches} = report;
  for (let at = 0; at < watches.length; at += 3) {
    const period: Period = [Math.max(watches[at + 1], from), Math.min(watches[at + 2], to)];
    if (period[0] <= period[1] && keepsHost(filters, text(watches[at]))) all.push(period);
  }
  const joined: Period[] = [];
  for (const period of all.sort((a, b) => a[0] - b[0])) {
    const last = joined[joined.length - 1];
    if (last && period[0] <= last[1]) {
      last[1] = Math.max(last[1], period[1]);
    } else {
      joined.push(period);
    }
  }
  return joined;
}

export function clipped(periods: Period[], from: number, to: number): Period[] {
  return periods.map(([start, end]): Period => [Math.max(start, from), Math.min(end, to)])
      .filter(([start, end]) => start < end);
}

export function nanosIn(periods: Period[]): number {
  return periods.reduce((sum, [start, end]) => sum + end - start, 0) * 1e6;
}

export function gapsIn(periods: Period[], from: number, to: number): Period[] {
  const ends = [-Infinity, ...periods.map(([, end]) => end)];
  return clipped(ends.map((end, i) => [end, periods[i]?.[0] ?? Infinity]), from, to);
}

export function stepStart(step: number): number {
  return (report.firstStep + step) * report.step;
}

export function stepOf(time: number): number {
  return Math.trunc((time - 1) / report.step) - report.firstStep;
}

const everything = watchesWithin(NO_FILTERS, -Infinity, Infinity);
const [START, END] = [everything[0]?.[0] ?? 0, everything[everything.length - 1]?.[1] ?? 0];

export const STEPS = stepOf(END) + 1;

// Where each step is drawn from, and last where they end. A window begins before the step in which
// it ends, so that step reaches back to it.
export function stepEdges(host: string): Float64Array {
  const edges = Float64Array.from({length: STEPS + 1}, (_, step) => stepStart(step));
  edges[STEPS] = END;
  forEachSpan({...NO_FILTERS, host}, (_, step, start) => {
    edges[step] = Math.min(edges[step], start);
  });
  for (let step = STEPS - 1; step >= 0; --step) {
    edges[step] = Math.max(Math.min(edges[step], edges[step + 1]), START);
  }
  edges[0] = START;
  return edges;
}

// A row counts in the step in which its window ends, so the chosen period is that of those windows.
export function watchedPeriods(filters: Filters): Period[] {
  const edges = stepEdges(filters.host);
  const [from, to] = chosenSteps(filters).map((step) => edges[Math.min(Math.max(step, 0), STEPS)]);
  return watchesWithin(filters, from, to);
}

// Works out when the agents were running, and which time the data in each step of the timeline
// really covers.
import {chosenSteps, Filters, NO_FILTERS} from './choice';
import {Period, report, text} from './data';

// Gives the indexes at which a host's entries begin in a flat table. For an empty host name, it
// gives those of all hosts.
function indexByHost(
    table: number[], width: number, hostAt: (at: number) => string): (host: string) => number[] {
  const all = d3.range(0, table.length, width);
  const byHost = d3.group(all, hostAt);
  return (host) => host ? byHost.get(host) ?? [] : all;
}

const {spans, watches} = report;
const spansOf = indexByHost(spans, 4, (at) => text(report.runHosts[spans[at]]));
const watchesOf = indexByHost(watches, 4, (at) => text(watches[at]));

// The periods between `from` and `to` in which an agent watched, sorted and with overlaps merged.
function watchesWithin({host}: Filters, from: number, to: number): Period[] {
  const all =
      watchesOf(host)
          .map((at): Period => [Math.max(watches[at + 1], from), Math.min(watches[at + 2], to)])
          .filter(([start, end]) => start <= end);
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

// Returns the edges of the timeline's bars: the time at which each step starts, and then the end of
// the last step. An agent's window is counted in the step in which it ends. If that window began
// earlier than the step, the step's edge moves back to where the window began.
export function stepEdges(host: string): Float64Array {
  const edges = Float64Array.from({length: STEPS + 1}, (_, step) => stepStart(step));
  edges[STEPS] = Math.min(END, ...watchesOf(host).map((at) => watches[at + 3] || END));
  for (const at of spansOf(host)) {
    const [step, start] = [spans[at + 1], spans[at + 2]];
    edges[step] = Math.min(edges[step], start);
  }
  for (let step = STEPS - 1; step >= 0; --step) {
    edges[step] = Math.max(Math.min(edges[step], edges[step + 1]), START);
  }
  edges[0] = START;
  return edges;
}

// The periods in which an agent was running, within the filters' period. The waits of a reporting
// window all count in the step in which the window ends. So the filters' period is first adjusted
// to the time that those windows cover.
export function watchedPeriods(filters: Filters): Period[] {
  const edges = stepEdges(filters.host);
  const [from, to] = chosenSteps(filters).map((step) => edges[Math.min(Math.max(step, 0), STEPS)]);
  return watchesWithin(filters, from, to);
}

export function wasWatched(filters: Filters): boolean {
  return nanosIn(watchesWithin(filters, filters.from + 1, filters.to)) > 0;
}

// The time in the chosen period in which no agent ran. If the reader has set no start, or one
// within a step of the first event, the time of that event is used. Such a start may only have been
// rounded to a whole step, and is no real gap. The end is treated in the same way.
export function unwatchedTime(filters: Filters): number {
  const isFarFrom = (end: number, time: number) =>
      Number.isFinite(time) && Math.abs(time - end) > report.step;
  const from = isFarFrom(START, filters.from) ? filters.from : START;
  const to = isFarFrom(END, filters.to) ? filters.to : END;
  return nanosIn(gapsIn(watchesWithin(filters, from, to), from, to));
}

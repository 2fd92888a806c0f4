// Computes the timeline's bars. The page's data divides time into equal steps, and each bar covers
// one or more whole steps, so the page can be filtered to exactly its period.
import {chosenSteps, NO_FILTERS} from './choice';
import {Period, report, rows} from './data';
import {forEachKept, ranked, Waits} from './waits';
import {clipped, gapsIn, nanosIn, stepEdges, STEPS, stepStart, watchedPeriods} from './watching';

export const OTHERS = '(others)';
export const SPLITS = ['waiter', 'holder', 'on', 'host'] as const;
export type Split = typeof SPLITS[number];

const MOST_SERIES = 6;

export interface Bar {
  period: Period;   // the bar's steps, which become the filter if the bar is chosen
  covered: Period;  // the time covered by the agents' reporting windows that end in `period`
  drawn: Period;    // `covered`, without any time at either end in which no agent ran
  watched: number;
  totals: number[];  // for each series
}

export interface Chart {
  series: string[];
  bars: Bar[];
  gaps: Period[];
}

function emptyBar(
    first: number, after: number, edges: Float64Array, watched: Period[], series: string[]): Bar {
  const covered: Period = [edges[first], edges[after]];
  const parts = clipped(watched, ...covered);
  return {
    period: [stepStart(first), stepStart(after)],
    covered,
    drawn: parts.length > 0 ? [parts[0][0], parts[parts.length - 1][1]] : covered,
    watched: nanosIn(parts),
    totals: series.map(() => 0),
  };
}

export function chartOf(waits: Waits, split: Split, mostBars: number): Chart {
  const names = ranked(waits.sums, split);
  const series = names.length > MOST_SERIES ? [...names.slice(0, MOST_SERIES), OTHERS] : names;
  const [first, after] =
      chosenSteps(waits.filters).map((step) => Math.min(Math.max(step, 0), STEPS));
  if (first >= after) return {series, bars: [], gaps: []};

  const wanted = (after - first) * report.step / mostBars;
  const length = report.stepLengths.find((each) => each >= Math.max(wanted, report.step));
  const steps = (length ?? report.step) / report.step;
  const origin = first - (report.firstStep + first) % steps;
  const edges = stepEdges(waits.filters.host);
  const watched = watchedPeriods({...NO_FILTERS, host: waits.filters.host});
  const bars: Bar[] = [];
  for (let step = origin; step < after; step += steps) {
    bars.push(
        emptyBar(Math.max(step, first), Math.min(step + steps, after), edges, watched, series));
  }
  const places = new Map(names.map((name, place) => [name, Math.min(place, MOST_SERIES)]));
  const seriesOf = rows.map((row) => places.get(row[split]) ?? 0);
  const {cells} = report;
  forEachKept(waits, cells, 5, (at) => {
    const bar = bars[Math.floor((cells[at + 1] - origin) / steps)];
    if (series.length > 0) bar.totals[seriesOf[cells[at]]] += cells[at + 2];
  });
  // Drop the empty bars that have no width. That happens when a reporting window is longer than a
  // bar, since all of the window's time is drawn in the bar in which it ends.
  const shown = bars.filter(({covered, totals}) => covered[0] < covered[1] || totals.some(Boolean));
  return {series, bars: shown, gaps: gapsIn(watched, edges[first], edges[after])};
}

// Seconds of waiting for each second that was watched.
export function rateIn(bar: Bar, total: number): number {
  return total / (bar.watched || nanosIn([bar.period]));
}

// Lets the reader point at the timeline's bars to see their figures, and select some of them to
// filter the page to that period. It works with a pointer or the keyboard.
import {Bar, Chart, rateIn} from '../model/bars';
import {amongWords, formatDuration, formatPeriod} from '../model/words';

import {byId, svg} from './dom';
import {choose} from './navigation';
import {Scale} from './scale';

const HINT = 'Drag across a spike to narrow everything to it. With the keyboard: arrows move, ' +
    'Shift extends, Enter narrows.';

export interface Plot {
  chart: Chart;
  x: Scale;
  plot: SVGElement;
  area: {x: number, y: number, width: number, height: number};
}

function describe(bars: Bar[], series: string[]): string {
  const sum = (part: (bar: Bar) => number) => bars.reduce((total, bar) => total + part(bar), 0);
  const period = formatPeriod(bars[0].period[0], bars[bars.length - 1].period[1]);
  const totals = series.map((_, place) => sum((bar) => bar.totals[place]));
  const [total, watched] = [totals.reduce((a, b) => a + b, 0), sum((bar) => bar.watched)];
  if (total === 0) {
    const isGap = watched === 0 && bars[0].covered[0] < bars[bars.length - 1].covered[1];
    return `${period}: ${isGap ? 'not watched' : 'no waiting'}.`;
  }
  const rate = formatDuration(rateIn({...bars[0], watched}, total) * 1e9);
  const parts = series.flatMap(
      (name, i) => totals[i] ? [`${amongWords(name)} ${formatDuration(totals[i])}`] : []);
  return `${period}: ${formatDuration(total)} of waiting in ${formatDuration(watched)} ` +
      `(${rate} a second). ${parts.join(', ')}.`;
}

export function offerPeriods(offered: Plot|undefined): void {
  const [box, readout] = [byId('timeline'), byId('readout')];
  readout.textContent = offered ? HINT : '';
  box.onkeydown = null;
  if (!offered) return;
  const {chart: {bars, series}, x, plot, area} = offered;
  const ends = bars.map(({covered}) => covered[1]);
  const overlay = svg('rect', {class: 'overlay', ...area});
  const barAt = ({clientX}: PointerEvent) => {
    const time = x.invert(clientX - box.getBoundingClientRect().left);
    return Math.min(d3.bisectLeft(ends, time), bars.length - 1);
  };
  const cursor = svg('rect', {class: 'cursor', y: area.y, height: area.height});
  let [anchor, head] = [-1, -1];
  const marked = () => bars.slice(Math.min(anchor, head), Math.max(anchor, head) + 1);
  const mark = (from: number, to: number) => {
    [anchor, head] = [from, to];
    const some = marked();
    const [left, right] = [x(some[0].covered[0]), x(some[some.length - 1].covered[1])];
    cursor.setAttribute('x', String(left));
    cursor.setAttribute('width', String(Math.max(right - left, 1)));
    readout.textContent = describe(some, series);
  };
  const narrow = () => {
    const some = marked();
    if (some.length > 0) choose({from: some[0].period[0], to: some[some.length - 1].period[1]});
  };

  const isDragging = ({pointerId}: PointerEvent) => overlay.hasPointerCapture(pointerId);
  plot.append(cursor, overlay);
  overlay.onpointerdown = (event) => {
    if (event.button === 0) overlay.setPointerCapture(event.pointerId);
    mark(barAt(event), barAt(event));
  };
  overlay.onpointermove = (event) => mark(isDragging(event) ? anchor : barAt(event), barAt(event));
  overlay.onpointerup = (event) => isDragging(event) && narrow();
  box.onkeydown = (event) => {
    const tenth = Math.ceil(bars.length / 10);
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageUp: -tenth,
      PageDown: tenth,
      Home: -Infinity,
      End: Infinity
    };
    if (event.key === 'Enter') narrow();
    if (!(event.key in moves) || event.altKey) return;
    event.preventDefault();
    const next = Math.min(Math.max(head + moves[event.key], 0), bars.length - 1);
    mark(event.shiftKey && anchor >= 0 ? anchor : next, next);
  };
}

// Waiting over time as stacked bars, with the incidents and stalls in lanes below.
import {Chart, chartOf, OTHERS, rateIn, Split, SPLITS} from '../model/bars';
import {Choice} from '../model/choice';
import {hosts, Incident, Period, Stall} from '../model/data';
import {Waits} from '../model/waits';
import {formatMoment, formatPeriod} from '../model/words';

import {button, byId, fill, html, svg} from './dom';
import {lanesFor} from './lanes';
import {colourOf, nameButton, swatch} from './names';
import {choose} from './navigation';
import {offerPeriods} from './period_picker';
import {Scale, scaleOf} from './scale';

const [LEFT, RIGHT, TOP, BOTTOM] = [60, 12, 8, 118];
const LANES_TOP = BOTTOM + 24;
const PIXELS_A_BAR = 3;
const DAY = 86400e3;

function across([from, to]: Period, x: Scale): {x: number, width: number} {
  return {x: x(from), width: Math.max(x(to) - x(from), 1)};
}

function layers(chart: Chart, split: Split, x: Scale, y: Scale): SVGElement[] {
  const floors = chart.bars.map(() => 0);
  return chart.series.map((name, place) => {
    const shapes = chart.bars.map((bar, i) => {
      if (bar.totals[place] === 0) return '';
      const [low, high] = [floors[i], floors[i] += rateIn(bar, bar.totals[place])];
      const {x: left, width} = across(bar.drawn, x);
      return `M${left} ${y(low)}V${y(high)}h${width}V${y(low)}z`;
    });
    return svg('path', {class: 'layer', d: shapes.join(''), fill: colourOf(split, name)});
  });
}

function gapMarks(gap: Period, x: Scale): SVGElement[] {
  const {x: left, width} = across(gap, x);
  const title = svg('title', {}, `Not watched: ${formatPeriod(...gap)}`);
  const words =
      svg('text', {x: left + width / 2, y: (TOP + BOTTOM) / 2, class: 'gap'}, 'not watched');
  const box = svg('rect', {class: 'gap', x: left, width, y: TOP, height: BOTTOM - TOP}, title);
  return width > 80 ? [box, words] : [box];
}

function axes(
    x: Scale, y: Scale, [from, to]: Period, highest: number, width: number): SVGElement[] {
  const label = (time: number) => time % DAY === 0 ?
      formatMoment(time).slice(0, 10) :
      formatMoment(time).slice(11, to - from > 600e3 ? 16 : 19);
  const times = d3.utcTicks(new Date(from), new Date(to), Math.max(width / 130, 4))
                    .map(Number)
                    .filter((time) => time % 1000 === 0 && x(time) < width - 26);
  return [
    ...d3.ticks(0, highest, 4)
        .flatMap(
            (rate) =>
                [svg('line', {x1: LEFT, x2: width - RIGHT, y1: y(rate), y2: y(rate)}),
                 svg('text', {class: 'rate', x: LEFT - 6, y: y(rate) + 4}, String(rate))]),
    ...times.map((time) => svg('text', {class: 'time', x: x(time), y: BOTTOM + 16}, label(time))),
  ];
}

function drawLegend(chart: Chart, split: Split): void {
  const entry = (name: string) =>
      html('span', {}, swatch(split, name), name === OTHERS ? name : nameButton(split, name));
  const gap = html('span', {}, html('i', {class: 'swatch gap'}), 'not watched');
  fill(byId('legend'), ...chart.series.map(entry), chart.gaps.length > 0 && gap);
  const offer = (field: Split) => button(
      `split ${field}`, () => choose({split: field}),
      {class: 'plain', 'aria-pressed': field === split}, field === 'on' ? 'lock or cause' : field);
  fill(byId('split'), ...SPLITS.filter((field) => field !== 'host' || hosts.length > 1).map(offer));
}

export function drawTimeline(
    waits: Waits, incidents: Incident[], stalls: Stall[], choice: Choice): void {
  const box = byId('timeline');
  const width = box.clientWidth;
  const split = SPLITS.find((field) => field === choice.split) ?? 'waiter';
  const chart = chartOf(waits, split, width / PIXELS_A_BAR);
  const {bars} = chart;
  drawLegend(chart, split);
  if (bars.length === 0) {
    fill(box, html('p', {class: 'placeholder'}, 'No events in this period'));
    offerPeriods(undefined);
    return;
  }
  const shown: Period = [bars[0].covered[0], bars[bars.length - 1].covered[1]];
  const rates = bars.map((bar) => rateIn(bar, d3.sum(bar.totals, Number)));
  const [, highest] = d3.nice(0, Math.max(...rates) || 1, 4);
  const x = scaleOf(shown, [LEFT, width - RIGHT]);
  const y = scaleOf([0, highest], [BOTTOM, TOP]);
  const plot = svg('g');
  const lanes = lanesFor(incidents, stalls, x, shown, LANES_TOP);
  fill(
      box,
      svg('svg', {width, height: lanes.bottom, 'aria-hidden': true},
          ...axes(x, y, shown, highest, width), ...chart.gaps.flatMap((gap) => gapMarks(gap, x)),
          ...layers(chart, split, x, y), plot, ...lanes.marks));
  offerPeriods(
      {chart, x, plot, area: {x: LEFT, y: TOP, width: width - RIGHT - LEFT, height: BOTTOM - TOP}});
}

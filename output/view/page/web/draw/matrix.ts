import {CulpritTest} from '../model/findings';
import {Axis, matrixOf} from '../model/matrix';
import {Waits} from '../model/waits';
import {amongWords, formatDuration} from '../model/words';

import {button, byId, fill, html} from './dom';
import {breakable} from './names';
import {choose} from './navigation';

// The strongest shading of a cell, in per cent. On a darker cell the figure would be hard to read.
const MOST_HEAT = 42;

function axisHeading(axis: Axis, place: number, scope: string): HTMLElement {
  const name = axis.names[place];
  const narrow = () => choose(axis.filterFor(place));
  return html(
      'th', {scope}, button(`${scope} ${name}`, narrow, {class: 'name'}, ...breakable(name)));
}

export function drawMatrix({sums, filters}: Waits, isCulprit: CulpritTest): void {
  const {waiters, holders, cells} = matrixOf(sums, filters);
  const heaviest = Math.max(...cells.flat());
  const cellButton = (total: number, line: number, column: number) => {
    const [waiter, holder] = [waiters.names[line], holders.names[column]];
    const words = `${amongWords(waiter)} waited ${formatDuration(total)} for ${amongWords(holder)}`;
    const attributes = {
      class: isCulprit(waiter, holder) ? 'blame' : undefined,
      style: `--heat: ${8 + (MOST_HEAT - 8) * Math.sqrt(total / heaviest)}%`,
      title: words,
      'aria-label': words,
    };
    const narrow = () => choose({...waiters.filterFor(line), ...holders.filterFor(column)});
    return button(`${waiter} ${holder}`, narrow, attributes, formatDuration(total));
  };
  const head = html(
      'tr', {}, html('th', {class: 'corner'}, 'holder →\nwaiter ↓'),
      ...holders.names.map((_, column) => axisHeading(holders, column, 'col')));
  const lines = cells.map(
      (each, line) => html(
          'tr', {}, axisHeading(waiters, line, 'row'),
          ...each.map(
              (cell, column) => html('td', {}, cell > 0 && cellButton(cell, line, column)))));
  fill(
      byId('matrix'),
      sums.length > 0 && html('table', {}, html('thead', {}, head), html('tbody', {}, ...lines)));
}

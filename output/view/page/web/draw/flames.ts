// The two flame graphs, with their search and zoom.
import {Choice} from '../model/choice';
import {isPlaceholder} from '../model/data';
import {childrenOf, descend, fits, Frame, rootOf, search, Side, soughtIn} from '../model/flames';
import {Waits} from '../model/waits';
import {formatDuration, formatShare, tellingPart} from '../model/words';

import {button, byId, fill, html} from './dom';
import {breakable, colourOf} from './names';
import {choose} from './navigation';

const NARROWEST_PIXELS = 3;
const ROW_HEIGHT = 24;
const HUES = {
  waiter: 208,
  holder: 16
};

interface Drawing {
  side: Side;
  top: Frame;
  least: number;
  sought: string;
  buttons: HTMLElement[];
  bottom: number;
}

function zoom(side: Side, path: string[]): void {
  choose({[`${side}Zoom`]: path});
}

// The colour of a frame. A function's colour comes from a hash of its name, so it is the same
// wherever the function appears.
function shadeOf({name, path}: Frame, side: Side): string {
  if (path.length === 0 || isPlaceholder(name)) return '#d5d9e0';
  if (path.length === 1) return `color-mix(in srgb, ${colourOf(side, name)} 50%, white)`;
  if (path.length === 2) return 'hsl(45 85% 72%)';
  const hash = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return `hsl(${HUES[side] - 6 + hash % 22} 75% ${78 + hash % 9}%)`;
}

// Draws a frame of the flame graph and its children. The frame for a workload is taller, with a
// second line for its figures, so that a long name cannot hide them.
function drawFrame(drawing: Drawing, frame: Frame, offset: number, y: number, label: string): void {
  const {side, top} = drawing;
  const depth = frame.path.length - top.path.length;
  const height = ROW_HEIGHT * (frame.path.length === 1 ? 1.6 : 1);
  const figures = `${formatDuration(frame.total)}, ${formatShare(frame.total, top.total)}`;
  const words = `${frame.name}: ${figures}`;
  const attributes = {
    class: frame.path.length > 0 && fits(frame.name, drawing.sought) ? 'found' : undefined,
    style: `left: ${100 * offset / top.total}%; width: ${100 * frame.total / top.total}%;` +
        `top: ${y}px; height: ${height}px; --shade: ${shadeOf(frame, side)}`,
    title: words,
    'aria-label': words,
    'data-depth': depth,
    tabindex: depth === 0 ? 0 : -1,
  };
  drawing.buttons.push(button(
      frame.path.join('\n') || 'all', () => zoom(side, frame.path), attributes,
      html('span', {}, label), html(frame.path.length === 1 ? 'div' : 'small', {}, figures)));
  drawing.bottom = Math.max(drawing.bottom, y + height);
  const children = childrenOf(frame, drawing.least);
  const names = frame.path.length === 0 ? children.map(({name}) => name) : [];
  for (const child of children) {
    drawFrame(
        drawing, child, offset, y + height,
        names.length > 0 ? tellingPart(child.name, names) : child.name);
    offset += child.total;
  }
}

// The Tab key stops only once in a flame graph. The arrow keys move the focus among its frames.
function moveFocus(event: KeyboardEvent, buttons: HTMLElement[]): void {
  const from = event.target as HTMLElement;
  const row = (shift: number) =>
      buttons.filter(({dataset}) => Number(dataset.depth) === Number(from.dataset.depth) + shift);
  const [before, after] = [-1, 1].map((way) => row(0)[row(0).indexOf(from) + way]);
  const next = buttons[buttons.indexOf(from) + 1];
  const targets: Record<string, HTMLElement|undefined> = {
    ArrowLeft: before,
    ArrowRight: after,
    ArrowUp: row(-1).filter((each) => buttons.indexOf(each) < buttons.indexOf(from)).pop(),
    ArrowDown: row(1).includes(next) ? next : undefined,
  };
  if (!(event.key in targets) || event.altKey) return;
  event.preventDefault();
  targets[event.key]?.focus();
}

function drawWayBack(side: Side, path: string[]): void {
  const crumb = (name: string, depth: number) => button(
      `crumb ${depth}`, () => zoom(side, path.slice(0, depth + 1)), {class: 'name'},
      ...breakable(name));
  fill(
      byId(`${side}-path`),
      path.length > 0 && button('all', () => zoom(side, []), {class: 'plain'}, '← Zoom out'),
      ...path.map(crumb));
}

function drawFound(side: Side, top: Frame, sought: string): void {
  const {total, path} = search(top, sought);
  const words = total === 0 ?
      'Not found here' :
      `In stacks with ${formatDuration(total)} of waiting (${formatShare(total, top.total)}) `;
  fill(
      byId(`${side}-found`), sought && words,
      total > 0 &&
          button('found', () => zoom(side, path), {class: 'plain'}, 'Zoom to the heaviest'));
}

// Returns the width in pixels of each flame graph. If any element has changed since the page was
// last drawn, reading a width makes the browser work out the page's layout again, which is slow. So
// call this before changing any element.
export function flameWidths(): Record<Side, number> {
  return {waiter: byId('waiter-flames').clientWidth, holder: byId('holder-flames').clientWidth};
}

export function drawFlames(waits: Waits, choice: Choice, widths: Record<Side, number>): void {
  const sought = soughtIn(choice.find);
  for (const side of ['waiter', 'holder'] as const) {
    const box = byId(`${side}-flames`);
    const top = descend(rootOf(waits, side), choice[`${side}Zoom`]);
    const least = top.total * NARROWEST_PIXELS / widths[side];
    const drawing: Drawing = {side, top, least, sought, buttons: [], bottom: ROW_HEIGHT};
    if (top.total > 0) drawFrame(drawing, top, 0, 0, top.name);
    drawWayBack(side, top.path);
    drawFound(side, top, sought);
    const none = top.path.length > 0 ? 'No waiting in this frame' : 'No waiting';
    fill(box, ...drawing.buttons, top.total === 0 && html('p', {class: 'placeholder'}, none));
    box.style.height = `${drawing.bottom}px`;
    // Show the focused frame's name and figures in a separate line of text. A narrow frame has no
    // room for its label, and keyboard focus brings up no tooltip.
    const readout = fill(byId(`${side}-readout`));
    for (const frame of drawing.buttons) frame.onfocus = () => fill(readout, frame.title);
    box.onkeydown = (event) => event.key === 'Escape' ? zoom(side, top.path.slice(0, -1)) :
                                                        moveFocus(event, drawing.buttons);
  }
}

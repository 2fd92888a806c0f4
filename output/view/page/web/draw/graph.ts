// Who waits for whom, as boxes and arrows.
import {Link, Node} from '../model/links';

import {button, byId, fill, html, svg} from './dom';
import {breakable, colourOf} from './names';
import {choose} from './navigation';

// A wider graph scrolls, so that its words stay legible.
const SMALLEST_ZOOM = 0.8;

function boxFor(node: Node, links: Link[]): HTMLElement {
  const isWaitedFor = links.some(({to, kind}) => to.label === node.label && kind !== 'suspect');
  const field = node.isCause ? 'on' : isWaitedFor ? 'holder' : 'waiter';
  const attributes = {
    class: node.isCause ? 'box cause' : 'box',
    style: node.isCause ? undefined : `border-color: ${colourOf('waiter', node.name)}`,
  };
  return button(
      node.label, () => choose({[field]: node.name}), attributes, ...breakable(node.label));
}

function sizeOf(element: HTMLElement): {width: number, height: number} {
  return {width: element.offsetWidth + 1, height: element.offsetHeight};
}

function place(element: HTMLElement, {x, y}: Point, size: {width: number, height: number}): void {
  element.style.left = `${x - size.width / 2}px`;
  element.style.top = `${y - size.height / 2}px`;
}

function arrowHead(kind: string): SVGElement {
  const attributes = {id: `head-${kind}`, class: kind, viewBox: '0 0 8 8', refX: 8, refY: 4};
  return svg(
      'marker', {...attributes, markerWidth: 6, markerHeight: 6, orient: 'auto'},
      svg('path', {d: 'M0 0L8 4L0 8z'}));
}

function inWords({from, to, label, kind}: Link): string {
  if (kind === 'suspect') return `${to.label} is the suspect for ${from.label}`;
  return `${from.label} waits for ${to.label}: ${label}`;
}

export function drawGraph(links: Link[]): void {
  const canvas = byId('graph');
  canvas.style.cssText = '';
  if (links.length === 0) {
    fill(
        canvas,
        html('p', {class: 'placeholder'}, 'No workload is proved to wait for another here.'));
    return;
  }
  const nodes = new Map(links.flatMap(({from, to}) => [[from.label, from], [to.label, to]]));
  const boxes = new Map([...nodes].map(([label, node]) => [label, boxFor(node, links)]));
  const labels = links.map(
      (link) => html(
          'span', {class: `label ${link.kind}`, role: 'img', 'aria-label': inWords(link)},
          link.label));
  const arrows = svg('svg', {'aria-hidden': true}, ...['wait', 'chain', 'suspect'].map(arrowHead));
  fill(canvas, arrows, ...boxes.values(), ...labels);

  const room = canvas.clientWidth;
  const sizes = new Map([...boxes.values(), ...labels].map((each) => [each, sizeOf(each)]));
  const laidOut = (rankdir: string) => {
    const layout = new dagre.graphlib.Graph();
    layout.setGraph({rankdir, nodesep: 14, edgesep: 8, ranksep: 34, marginx: 4, marginy: 4});
    boxes.forEach((box, label) => layout.setNode(label, {...sizes.get(box)}));
    links.forEach(
        ({from, to}, i) =>
            layout.setEdge(from.label, to.label, {...sizes.get(labels[i]), labelpos: 'c'}));
    dagre.layout(layout);
    return layout;
  };
  let layout = laidOut('LR');
  if (layout.graph().width > room) {
    const downwards = laidOut('TB');
    if (downwards.graph().width < layout.graph().width) layout = downwards;
  }
  const {width, height} = layout.graph();
  const zoom = Math.min(Math.max((room - 1) / width, SMALLEST_ZOOM), 1);
  canvas.style.cssText = `width: ${width}px; height: ${height}px; zoom: ${zoom}`;
  boxes.forEach((box, label) => place(box, layout.node(label), layout.node(label)));
  links.forEach(({from, to, kind}, i) => {
    const edge = layout.edge(from.label, to.label);
    place(labels[i], edge, sizes.get(labels[i]) ?? {width: 0, height: 0});
    const d = d3.line().curve(d3.curveBasis)(edge.points.map(({x, y}) => [x, y]));
    arrows.append(svg('path', {class: kind, d, 'marker-end': `url(#head-${kind})`}));
  });
}

// Draws each incident and stall as a small rectangle (a "mark") under the timeline's bars.
// Incidents take a few horizontal lanes, and stalls take one lane below them.
import {Incident, Period, Stall} from '../model/data';

import {svg} from './dom';
import {openIncident} from './incidents';
import {Scale} from './scale';
import {openStall} from './stalls';

const [INCIDENT_LANES, LANE_HEIGHT, STALL_HEIGHT] = [5, 22, 9];
const MOST_MARKS = 300;
const NARROWEST_MARK = 5;

interface Extent {
  x: number;
  width: number;
}

export interface Lanes {
  marks: SVGElement[];
  bottom: number;
}

function extentOf(period: Period, x: Scale, [from, to]: Period): Extent {
  const [left, right] = period.map((time) => x(Math.min(Math.max(time, from), to)));
  return {x: left, width: Math.max(right - left, NARROWEST_MARK)};
}

// Puts an incident's rectangle into the first lane that has room for it, and returns that lane's
// index. When all lanes are full, marks overlap in the last.
function takeLane(lanes: Extent[][], extent: Extent): number {
  const touches = ({x, width}: Extent) =>
      x < extent.x + extent.width + 2 && extent.x < x + width + 2;
  const free = lanes.findIndex((taken) => !taken.some(touches));
  const lane = free >= 0 ? free : Math.min(lanes.length, INCIDENT_LANES - 1);
  (lanes[lane] ??= []).push(extent);
  return lane;
}

// Each mark is a nested svg element, because that clips the label at the mark's edge.
function incidentMark(incident: Incident, extent: Extent, y: number): SVGElement {
  const size = {width: extent.width, height: LANE_HEIGHT - 3};
  const mark =
      svg('svg', {class: 'incident', x: extent.x, y, ...size},
          svg('title', {}, incident.sentences[0]), svg('rect', {rx: 3, ...size}),
          extent.width > 30 && svg('text', {x: 5, y: 13}, `${incident.waiter}: ${incident.what}`));
  mark.addEventListener('click', () => openIncident(incident));
  return mark;
}

function stallMark(stall: Stall, extent: Extent, y: number): SVGElement {
  const attributes = {class: 'stall', rx: 2, ...extent, y, height: STALL_HEIGHT};
  const mark = svg('rect', attributes, svg('title', {}, stall.message));
  mark.addEventListener('click', () => openStall(stall));
  return mark;
}

export function lanesFor(
    incidents: Incident[], stalls: Stall[], x: Scale, shown: Period, top: number): Lanes {
  const lanes: Extent[][] = [];
  const marks = incidents.slice(0, MOST_MARKS).map((incident) => {
    const extent = extentOf(incident.periods[0], x, shown);
    return incidentMark(incident, extent, top + takeLane(lanes, extent) * LANE_HEIGHT);
  });
  // The worst are drawn last, so that they lie on top where marks overlap.
  marks.reverse();
  const y = top + lanes.length * LANE_HEIGHT + 2;
  const title = (words: string, baseline: number) =>
      svg('text', {class: 'rate', x: x(shown[0]) - 6, y: baseline}, words);
  if (incidents.length > 0) marks.push(title('incidents', top + 13));
  if (stalls.length === 0) return {marks, bottom: y};
  marks.push(
      title('stalls', y + STALL_HEIGHT),
      ...stalls.slice(0, MOST_MARKS)
          .map((stall) => stallMark(stall, extentOf(stall.period, x, shown), y)));
  return {marks, bottom: y + STALL_HEIGHT + 3};
}

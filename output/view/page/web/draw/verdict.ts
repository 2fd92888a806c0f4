// Draws the verdict at the top of the page. `lockblame report` has written its sentences, and the
// page only chooses which of them to show.
import {Filters, isNarrowed} from '../model/choice';
import {Incident, report, Stall} from '../model/data';
import {Waits} from '../model/waits';
import {wasWatched} from '../model/watching';

import {adviceParagraphs, button, byId, Child, fill, html, paragraphs} from './dom';
import {partsOf} from './incidents';
import {openStall} from './stalls';

function sentencesForNoIncident({filters, sums}: Waits, stalls: Stall[]): string[] {
  const {noIncident, whatCounts, neverSeen, nothingWatched} = report.wordsForNoIncident;
  if (!isNarrowed(filters)) return report.verdict.sentences;
  if (!wasWatched(filters) && sums.length + stalls.length === 0) return [nothingWatched];
  // The page had no room for some incidents. One of those may match the filters, so do not claim
  // that there was none.
  if (!report.hasAllIncidents) return ['None of the worst incidents is here.'];
  return [noIncident, whatCounts, neverSeen];
}

// Shows the worst stall when there is no incident. A stall can be too short for an incident, and
// still be what the reader is looking for.
function longestStall(stall: Stall): Child {
  return html(
      'div', {class: 'actions'},
      button('stall', () => openStall(stall), {class: 'plain'}, 'Open the worst stall'),
      html('p', {class: 'stall-message'}, stall.message));
}

// Lost events and blind spots are known only for the whole input, and cannot be filtered. So when a
// filter is on, they are shown under the heading "In all the events".
function drawCaveats(filters: Filters): void {
  const sentences = isNarrowed(filters) ? report.warnings : report.verdict.caveats;
  fill(
      byId('missed'),
      isNarrowed(filters) && sentences.length > 0 && html('b', {}, 'In all the events:'),
      ...adviceParagraphs(sentences));
}

export function drawVerdict(waits: Waits, [worst]: Incident[], stalls: Stall[]): void {
  const [headline, ...rest] = worst?.sentences ?? sentencesForNoIncident(waits, stalls);
  byId('headline').textContent = headline;
  const parts = worst ? partsOf(worst) : [
    html('div', {class: 'findings'}, ...adviceParagraphs(rest)),
    stalls.length > 0 && longestStall(stalls[0]),
  ];
  fill(byId('verdict'), ...parts);
  drawCaveats(waits.filters);
}

export function drawNotesOnAllEvents(): void {
  byId('scope').textContent = report.scope;
  fill(byId('merged'), ...adviceParagraphs(report.merged));
  fill(byId('caveats'), ...paragraphs(report.caveats));
}

// The code in model/ selects incidents and sums waits for the reader's filters, and changes no
// element. The code in draw/ shows the result. Neither decides who is to blame or describes an
// incident, since `lockblame report` has done both.
import {byId} from './draw/dom';
import {drawFigures} from './draw/figures';
import {drawFilters, setUpFilters} from './draw/filters';
import {drawFlames, flameWidths} from './draw/flames';
import {drawIncidents} from './draw/incidents';
import {drawKinds} from './draw/kinds';
import {drawCauses, drawHosts, drawPressure, drawRows} from './draw/lists';
import {drawMatrix} from './draw/matrix';
import {amend, chosen, start} from './draw/navigation';
import {drawStalls} from './draw/stalls';
import {drawTimeline} from './draw/timeline';
import {drawNotesOnAllEvents, drawVerdict} from './draw/verdict';
import {drawWorkloads} from './draw/workloads';
import {Choice} from './model/choice';
import {report} from './model/data';
import {culpritTestFor, incidentsIn, stallsIn} from './model/findings';
import {waitsIn} from './model/waits';

const finder = byId<HTMLInputElement>('find');

function draw(choice: Choice): void {
  const waits = waitsIn(choice);
  const incidents = incidentsIn(choice);
  const stalls = stallsIn(choice);
  const isCulprit = culpritTestFor(incidents);
  const widths = flameWidths();
  // drawTimeline() reads the width of its box, which is slow once other elements have changed. So
  // the timeline is drawn before everything else.
  drawTimeline(waits, incidents, stalls, choice);
  drawFlames(waits, choice, widths);
  drawKinds(incidents, choice.kind);
  drawVerdict(waits, incidents, stalls);
  drawFilters(choice);
  drawFigures(waits, incidents, stalls);
  drawIncidents(incidents, choice.incident);
  drawHosts(waits, incidents, stalls);
  drawWorkloads(waits);
  drawStalls(stalls, choice.stall);
  drawMatrix(waits, isCulprit);
  drawRows(waits, isCulprit);
  drawCauses(waits);
  drawPressure(waits);
  finder.value = choice.find;
}

document.title = `lockblame: ${report.verdict.sentences[0]}`;
drawNotesOnAllEvents();
setUpFilters();
finder.oninput = () => {
  amend({find: finder.value});
  drawFlames(waitsIn(chosen()), chosen(), flameWidths());
};
start(draw);
(byId('stall') ?? byId('incident'))?.scrollIntoView({block: 'center'});

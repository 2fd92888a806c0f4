// model/ sums what the reader has chosen, and touches no element. draw/ shows it.
import {byId, fill, paragraphs} from './draw/dom';
import {drawFilters, setUpFilters} from './draw/filters';
import {drawFlames} from './draw/flames';
import {drawGraph} from './draw/graph';
import {drawCauses, drawHosts, drawPressure, drawRows} from './draw/lists';
import {drawMatrix} from './draw/matrix';
import {amend, chosen, start} from './draw/navigation';
import {drawStalls} from './draw/stalls';
import {drawTimeline} from './draw/timeline';
import {drawFigures, drawVerdict} from './draw/verdict';
import {Choice} from './model/choice';
import {report} from './model/data';
import {linksOf} from './model/links';
import {stallsIn} from './model/stalls';
import {waitsIn} from './model/waits';

const finder = byId<HTMLInputElement>('find');

function draw(choice: Choice): void {
  const waits = waitsIn(choice);
  const stalls = stallsIn(choice);
  drawTimeline(waits, stalls, choice);
  drawGraph(linksOf(waits.sums, stalls));
  drawFlames(waits, choice);
  drawVerdict(waits, stalls);
  drawFilters(choice);
  drawFigures(waits, stalls);
  drawHosts(waits, stalls);
  drawStalls(stalls, choice.stall);
  drawMatrix(waits);
  drawRows(waits);
  drawCauses(waits);
  drawPressure(waits);
  finder.value = choice.find;
}

document.title = `lockblame: ${report.verdict.sentences[0]}`;
byId('scope').textContent = report.scope;
fill(byId('merged'), ...paragraphs(report.merged));
fill(byId('caveats'), ...paragraphs(report.caveats));
setUpFilters();
finder.oninput = () => {
  amend({find: finder.value});
  drawFlames(waitsIn(chosen()), chosen());
};
start(draw);
byId('stall')?.scrollIntoView({block: 'center'});

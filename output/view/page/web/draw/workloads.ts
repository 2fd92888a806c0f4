// One bar for each workload, which shows how its waiting divides among locks and the other causes.
import {Sum, summedBy, totalOf, Waits} from '../model/waits';
import {formatDuration} from '../model/words';

import {html} from './dom';
import {colourOf, nameButton, swatch} from './names';
import {drawTable, durationColumn} from './table';

interface Workload {
  name: string;
  total: number;
  causes: Sum[];
}

function barOf({causes}: Workload, longest: number): HTMLElement {
  const parts = causes.map(({row, total}) => {
    const style = `width: ${100 * total / longest}%; background: ${colourOf('cause', row.cause)}`;
    return html('i', {style});
  });
  const labels = causes.map(
      ({row, total}) =>
          html('span', {}, swatch('cause', row.cause), `${row.cause} ${formatDuration(total)}`));
  return html(
      'div', {}, html('div', {class: 'bar'}, ...parts), html('div', {class: 'legend'}, ...labels));
}

export function drawWorkloads({sums}: Waits): void {
  const byWaiter = d3.group(summedBy(sums, 'waiter', 'cause'), ({row}) => row.waiter);
  const workloads = [...byWaiter]
                        .map(([name, causes]) => ({name, causes, total: totalOf(causes)}))
                        .sort((a, b) => b.total - a.total);
  drawTable<Workload>({
    id: 'workloads',
    items: workloads,
    columns: [
      {title: 'Workload', value: ({name}) => name, cell: ({name}) => nameButton('waiter', name)},
      durationColumn('Total', ({total}) => total),
      {
        title: 'By cause',
        value: ({causes}) => causes[0].row.cause,
        cell: (workload) => barOf(workload, workloads[0].total),
      },
    ],
    empty: 'No waiting',
  });
}

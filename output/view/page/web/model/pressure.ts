import {chosenSteps, keepsHost, keepsWaiter} from './choice';
import {PRESSURES, report, text} from './data';
import {Waits} from './waits';

export interface Pressure {
  host: string;
  waiter: string;
  times: number[];  // one time for each of PRESSURES; negative if the kernel gave no figure
}

// Pressure covers all of a workload's waits, and cannot be split by lock or holder. So a filter on
// the lock or holder only decides which workloads are listed.
export function pressureIn({filters, sums}: Waits): Pressure[] {
  const choosesWaits = filters.on || filters.holder || filters.notHolder.length > 0;
  const waiting = new Set(sums.map(({row}) => `${row.host}\n${row.waiter}`));
  const [first, after] = chosenSteps(filters);
  const table = report.pressure;
  const found = new Map<string, Pressure>();
  for (let at = 0; at < table.length; at += 3 + PRESSURES.length) {
    const [host, waiter, step] = [text(table[at]), text(table[at + 1]), table[at + 2]];
    const key = `${host}\n${waiter}`;
    if (step < first || step >= after || (choosesWaits && !waiting.has(key))) continue;
    if (!keepsHost(filters, host) || !keepsWaiter(filters, waiter)) continue;
    const sum = found.get(key) ?? {host, waiter, times: PRESSURES.map(() => -1)};
    sum.times.forEach((time, i) => {
      if (table[at + 3 + i] >= 0) sum.times[i] = Math.max(time, 0) + table[at + 3 + i];
    });
    found.set(key, sum);
  }
  return [...found.values()].sort((a, b) => b.times[0] + b.times[1] - a.times[0] - a.times[1]);
}

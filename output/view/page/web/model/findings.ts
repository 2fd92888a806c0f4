// Selects the stalls and incidents that match the filters. A stall or incident matches any period
// that it overlaps. The rules are those of `lockblame report`: see EventFilter in the agent.
import {Filters, isNarrowed, keepsHolder, keepsWait, keepsWaiter} from './choice';
import {Incident, incidents, Period, report, Stall, stalls} from './data';

function keeps(
    filters: Filters, wait: Stall|Incident, periods: Period[], holders: string[]): boolean {
  return keepsWait(filters, wait) &&
      periods.some(([from, to]) => to > filters.from && from <= filters.to) &&
      holders.some((holder) => holder !== '' && keepsHolder(filters, holder));
}

export function stallsIn(filters: Filters): Stall[] {
  return stalls.filter(
      (stall) => keeps(filters, stall, [stall.period], [stall.holder, stall.rootCause]));
}

// A culprit often waits too, for the lock that it keeps from its victim. That waiting is only a
// side effect of the victim's incident, and has `victim` set. It is listed only if the filters hide
// the victim.
export function incidentsIn(filters: Filters): Incident[] {
  return incidents.filter(
      (incident) => keeps(filters, incident, incident.periods, incident.holders) &&
          !(incident.victim && keepsWaiter(filters, incident.victim)));
}

// These two functions count the stalls and the incidents that match the filters. They return
// undefined if a filter is on and the page had no room for all of them. The page can then only say
// "at least".
export function exactStallCount(filters: Filters, seen: Stall[]): number|undefined {
  if (!isNarrowed(filters)) return report.stallCount;
  return stalls.length === report.stallCount ? seen.length : undefined;
}

export function exactIncidentCount(filters: Filters, seen: Incident[]): number|undefined {
  if (!isNarrowed(filters)) return report.incidentCount;
  return report.hasAllIncidents ? seen.length : undefined;
}

export type CulpritTest = (waiter: string, holder: string) => boolean;

// Returns a function that says whether any incident in `chosen` names a holder as the culprit of a
// waiter. Only such holders are highlighted, because any other holder may just be stuck itself.
export function culpritTestFor(chosen: Incident[]): CulpritTest {
  const pairs = new Set(chosen.filter(({otherSide}) => otherSide === 'culprit')
                            .map(({waiter, culprit}) => `${waiter}\n${culprit}`));
  return (waiter, holder) => pairs.has(`${waiter}\n${holder}`);
}

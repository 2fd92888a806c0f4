// The stalls and incidents that the filters keep. Each is in every period that it overlaps.
import {Filters, isNarrowed, keepsHolder, keepsWait} from './choice';
import {Incident, incidents, report, Stall, stalls} from './data';

function keeps(filters: Filters, wait: Stall|Incident, holders: string[]): boolean {
  return keepsWait(filters, wait) && wait.to > filters.from && wait.from <= filters.to &&
      holders.some((holder) => holder !== '' && keepsHolder(filters, holder));
}

export function stallsIn(filters: Filters): Stall[] {
  return stalls.filter((stall) => keeps(filters, stall, [stall.holder, stall.rootCause]));
}

export function incidentsIn(filters: Filters): Incident[] {
  return incidents.filter((incident) => keeps(filters, incident, incident.holders));
}

// Undefined where the page lacks some, and so can only say "at least".
export function exactStallCount(filters: Filters, seen: Stall[]): number|undefined {
  if (!isNarrowed(filters)) return report.stallCount;
  return stalls.length === report.stallCount ? seen.length : undefined;
}

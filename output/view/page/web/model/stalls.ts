// As in `report --stalls`, a stall is what those of its events say that the filters keep.
import {Filters, isNarrowed, keepsHolder, keepsWait} from './choice';
import {report, Sighting, Stall, stalls} from './data';

export interface SeenStall extends Sighting {
  stall: Stall;
  start: number;
}

function joined(earlier: Sighting, later: Sighting): Sighting {
  const duration = Math.max(earlier.duration, later.duration);
  if (later.ongoing) return {...later, duration};
  const rootCause = later.rootCause || (earlier.holder === later.holder ? earlier.rootCause : '');
  return {...later, duration, rootCause, deadlock: earlier.deadlock || later.deadlock};
}

function isKept(filters: Filters, {time, holder, rootCause}: Sighting): boolean {
  return time > filters.from && time <= filters.to &&
      (keepsHolder(filters, holder) || (rootCause !== '' && keepsHolder(filters, rootCause)));
}

// Deadlocks first, then the longest.
export function stallsIn(filters: Filters): SeenStall[] {
  const found: SeenStall[] = [];
  for (const stall of stalls.filter((each) => keepsWait(filters, each))) {
    const sightings = stall.sightings.filter((each) => isKept(filters, each));
    if (sightings.length === 0) continue;
    const seen = sightings.reduce(joined);
    found.push({...seen, stall, start: seen.time - Math.floor(seen.duration / 1e6)});
  }
  return found.sort((a, b) => Number(b.deadlock) - Number(a.deadlock) || b.duration - a.duration);
}

// Undefined where the page lacks some, and so can only say "at least".
export function exactStallCount(filters: Filters, seen: SeenStall[]): number|undefined {
  if (!isNarrowed(filters)) return report.stallCount;
  return stalls.length === report.stallCount ? seen.length : undefined;
}

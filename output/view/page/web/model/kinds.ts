// On a fleet the same thing happens on many hosts, to pods that differ only in their names. So
// incidents are grouped into kinds. Those of one kind wait for the same thing, their waiters have
// the same owner (such as a Deployment), and so do their culprits or suspects.
import {Incident} from './data';

export interface Group {
  worst: Incident;
  incidents: Incident[];
  hosts: number;
  heldUp: number;
}

function groupsOf(incidents: Incident[], keyOf: (incident: Incident) => string): Group[] {
  return [...d3.group(incidents, keyOf).values()].map(
      (some) => ({
        worst: some[0],
        incidents: some,
        hosts: new Set(some.map(({host}) => host)).size,
        heldUp: d3.sum(some, ({heldUp}) => heldUp),
      }));
}

export function kindOf({what, owner, otherSide, otherOwner}: Incident): string {
  return [what, owner, otherSide, otherOwner].join('\n');
}

// `incidents` must be sorted worst first. The kind of incident that is on the most hosts comes
// first in the result.
export function kindsIn(incidents: Incident[]): Group[] {
  return groupsOf(incidents, kindOf).sort((a, b) => b.hosts - a.hosts);
}

// The host with the worst incident comes first.
export function hostsIn(incidents: Incident[]): Group[] {
  return groupsOf(incidents, ({host}) => host);
}

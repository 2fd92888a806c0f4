// The table at the top of a page that has incidents on several hosts. It has a row for each kind of
// incident, as model/kinds.ts groups them. A row opens to list the hosts that had that kind.
import {Incident} from '../model/data';
import {Group, hostsIn, kindOf, kindsIn} from '../model/kinds';
import {formatMoment} from '../model/words';

import {button, byId, html} from './dom';
import {breakable} from './names';
import {choose} from './navigation';
import {Column, countColumn, drawTable, durationColumn, openerFor} from './table';

const TOTALS: Array<Column<Group>> = [
  countColumn('Incidents', ({incidents}) => incidents.length),
  durationColumn('Time lost', ({heldUp}) => heldUp),
];

function otherSideOf({worst: {otherSide, otherOwner, culprit, holders}}: Group): HTMLElement {
  if (otherSide === 'suspect') return html('span', {}, 'suspect: ', ...breakable(otherOwner));
  const isAnother = otherSide === 'culprit' && culprit === holders[0];
  return isAnother ? html('strong', {}, ...breakable(otherOwner)) :
                     html('span', {class: 'placeholder'}, culprit);
}

// Narrows the page to this incident's host, waiter and lock or cause, so that the verdict at the
// top is about this incident.
function goToHost({host, waiter, on, id}: Incident): void {
  choose({host, waiter, on, incident: id});
  scrollTo(0, 0);
  byId('lead').focus({preventScroll: true});
}

function drawHostsOf(kind: Group): void {
  const hostButton = ({worst}: Group) => button(
      `host ${worst.host}`, () => goToHost(worst), {class: 'name link'}, ...breakable(worst.host));
  drawTable<Group>({
    id: 'hosts-of-kind',
    items: hostsIn(kind.incidents),
    columns: [
      {title: 'Host', value: ({worst}) => worst.host, cell: hostButton},
      {title: 'Waiter', value: ({worst}) => worst.waiter},
      {title: 'Worst began (UTC)', value: ({worst}) => formatMoment(worst.periods[0][0])},
      ...TOTALS,
    ],
    empty: '',
  });
}

export function drawKinds(incidents: Incident[], openKind: string): void {
  const isFleet = incidents.some(({host}) => host !== incidents[0].host);
  byId('kinds-section').hidden = !isFleet;
  const kinds = isFleet ? kindsIn(incidents) : [];
  const opened = kinds.find(({worst}) => kindOf(worst) === openKind);
  drawTable<Group>({
    id: 'kinds',
    items: kinds,
    columns: [
      {
        title: 'Waiting for',
        value: ({worst}) => worst.what,
        cell: (kind) =>
            openerFor('kinds', 'kind', kindOf(kind.worst), kind === opened, kind.worst.what),
      },
      {title: 'Waiter\'s owner', value: ({worst}) => worst.owner},
      {title: 'Culprit\'s owner', value: ({worst}) => worst.otherOwner, cell: otherSideOf},
      countColumn('Hosts', ({hosts}) => hosts),
      ...TOTALS,
    ],
    empty: '',
    opened,
    details: html('div', {id: 'hosts-of-kind', class: 'card'}),
  });
  if (opened) drawHostsOf(opened);
}

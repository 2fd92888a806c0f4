// The list of incidents. The sentences about an incident are written by `lockblame report`, and are
// shown unchanged.
import {hosts, Incident, rows} from '../model/data';
import {formatMoment, formatPeriod, formatShare} from '../model/words';

import {adviceParagraphs, button, Child, html, paragraphs} from './dom';
import {breakable, nameButton} from './names';
import {choose, choosePeriod} from './navigation';
import {drawTable, durationColumn, openerFor, toggleRow} from './table';

function chainOf({chain}: Incident): HTMLElement {
  const boxes = chain.map(
      ({kind, role, name, detail}) => html(
          'li', {class: kind},
          html(
              'div', {class: 'box'}, html('small', {}, role), html('b', {}, ...breakable(name)),
              detail && html('span', {}, ...breakable(detail)))));
  return html('ol', {class: 'chain', 'aria-label': 'From the waiter to the cause'}, ...boxes);
}

function showItsWaits({host, waiter, on}: Incident): void {
  // Filter on the incident's lock or cause only if the waiter's summed waits (`rows`) include it,
  // or the page would show no waiting. They may not. Waits on a frozen file system are summed under
  // its lock, while the incident names the cause, and older releases did not sum waits for a CPU.
  const hasRows = rows.some((row) => row.waiter === waiter && row.on === on);
  choose({host: hosts.length > 1 ? host : '', waiter, on: hasRows ? on : ''});
}

// All that is shown of an incident below its first sentence.
export function partsOf(incident: Incident): Child[] {
  const [period] = incident.periods;
  const action = (words: string, act: () => void) => button(words, act, {class: 'plain'}, words);
  return [
    html('div', {class: 'findings'}, ...paragraphs(incident.sentences.slice(1))),
    chainOf(incident),
    html('div', {class: 'advice'}, ...adviceParagraphs(incident.advice)),
    html(
        'div', {class: 'actions'}, action('Show these waits', () => showItsWaits(incident)),
        action('Show this period', () => choosePeriod(period)),
        html('span', {class: 'where'}, `${incident.host}, ${formatPeriod(...period)}`)),
  ];
}

function detailsOf(incident: Incident): HTMLElement {
  return html(
      'div', {id: 'incident', class: 'card'}, html('p', {class: 'lead'}, incident.sentences[0]),
      ...partsOf(incident));
}

function culpritCell({culprit, holders, otherSide}: Incident): Child {
  if (otherSide !== 'culprit') return html('span', {class: 'placeholder'}, culprit);
  return nameButton('holder', holders[0], culprit, culprit === holders[0]);
}

export function openIncident({id}: Incident): void {
  toggleRow('incidents', {incident: id});
}

export function drawIncidents(incidents: Incident[], openId: string): void {
  const opened = incidents.find(({id}) => id === openId);
  const began = ({periods}: Incident) => periods[0][0];
  drawTable<Incident>({
    id: 'incidents',
    items: incidents,
    columns: [
      {
        title: 'Began (UTC)',
        value: began,
        cell: (each) =>
            openerFor('incidents', 'incident', each.id, each === opened, formatMoment(began(each))),
      },
      durationColumn('Lasted', ({duration}) => duration),
      {
        title: 'Stuck',
        value: ({heldUp, duration}) => heldUp / duration,
        cell: ({heldUp, duration}) => formatShare(heldUp, duration),
        isFigure: true,
      },
      {
        title: 'Waiter',
        value: ({waiter}) => waiter,
        cell: ({waiter}) => nameButton('waiter', waiter)
      },
      {title: 'Lock or [cause]', value: ({on}) => on, cell: ({on}) => nameButton('on', on)},
      {title: 'Culprit', value: ({culprit}) => culprit, cell: culpritCell},
      {title: 'Note', value: ({note}) => note},
      hosts.length > 1 &&
          {title: 'Host', value: ({host}) => host, cell: ({host}) => nameButton('host', host)},
    ],
    empty: 'None',
    opened,
    details: opened && detailsOf(opened),
  });
}

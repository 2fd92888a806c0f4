// The list of stalls and hangs, in which one can be opened to see what each side was doing.
import {hosts, Party, Stall} from '../model/data';
import {formatMoment} from '../model/words';

import {button, html} from './dom';
import {breakable, nameButton} from './names';
import {choosePeriod} from './navigation';
import {countColumn, drawTable, durationColumn, openerFor, toggleRow} from './table';

function partyCard(party: Party): HTMLElement {
  const facts = [
    ['Was', party.state],
    ['Task', party.doing],
    ['Command', party.commandLine],
    ['Image', party.image],
    ['cgroup', party.cgroup],
  ].filter(([, value]) => value);
  const lines = facts.flatMap(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]);
  return html(
      'div', {class: 'party'}, html('h3', {}, `${party.role}: `, ...breakable(party.name)),
      html('dl', {}, ...lines), party.stack && html('pre', {}, party.stack));
}

function detailsOf(stall: Stall): HTMLElement {
  const end = `${stall.ongoing ? 'last seen' : 'ended'} ${formatMoment(stall.period[1])} UTC`;
  return html(
      'div', {id: 'stall', class: 'card'}, html('p', {class: 'lead stall-message'}, stall.message),
      html(
          'div', {class: 'actions'},
          button('period', () => choosePeriod(stall.period), {class: 'plain'}, 'Show this period'),
          html('span', {class: 'where'}, `${stall.host}, ${end}`)),
      html('div', {class: 'parties'}, ...stall.parties.map(partyCard)));
}

export function openStall({id}: Stall): void {
  toggleRow('stalls', {stall: id});
}

export function drawStalls(stalls: Stall[], openId: string): void {
  const opened = stalls.find(({id}) => id === openId);
  drawTable<Stall>({
    id: 'stalls',
    items: stalls,
    columns: [
      {
        title: 'Began (UTC)',
        value: ({start}) => start,
        cell: (each) =>
            openerFor('stalls', 'stall', each.id, each === opened, formatMoment(each.start)),
      },
      durationColumn('Lasted', ({duration}) => duration),
      {
        title: 'Waiter',
        value: ({waiter}) => waiter,
        cell: ({waiter}) => nameButton('waiter', waiter)
      },
      {title: 'Lock or [cause]', value: ({on}) => on, cell: ({on}) => nameButton('on', on)},
      {
        title: 'Holder',
        value: ({holder}) => holder,
        cell: ({holder}) => nameButton('holder', holder)
      },
      {title: 'Note', value: ({note}) => note},
      hosts.length > 1 && {title: 'Host', value: ({host}) => host},
      countColumn('Tasks', ({tasks}) => tasks),
    ],
    empty: 'None',
    opened,
    details: opened && detailsOf(opened),
  });
}

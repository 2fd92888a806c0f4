// The list of stalls and hangs, in which one can be opened.
import {hosts, isPlaceholder, Party, Stall} from '../model/data';
import {formatCount, formatDuration, formatMoment} from '../model/words';

import {adviceParagraphs, button, byId, html} from './dom';
import {breakable, nameButton} from './names';
import {choose} from './navigation';
import {drawTable} from './table';

function partyCard(party: Party): HTMLElement {
  const facts = [
    ['Was', party.state],
    ['Task', party.doing],
    ['Command', party.commandLine],
    ['Image', party.image],
    ['cgroup', party.cgroup],
  ].filter(([, value]) => value);
  return html(
      'div', {class: 'party'}, html('h3', {}, `${party.role}: `, ...breakable(party.name)),
      html('dl', {}, ...facts.flatMap(([name,
                                        value]) => [html('dt', {}, name), html('dd', {}, value)])),
      party.stack && html('pre', {}, party.stack));
}

function detailsOf(stall: Stall): HTMLElement {
  return html(
      'div', {id: 'stall'}, html('p', {class: 'lead'}, stall.sentences.join(' ')),
      html('div', {class: 'advice'}, ...adviceParagraphs(stall.advice)),
      html('div', {class: 'parties'}, ...stall.parties.map(partyCard)));
}

function noteOn(seen: Stall): string {
  const suspect = seen.parties.find(({role}) => role === 'Suspect');
  return [
    seen.deadlock && 'deadlock',
    seen.ongoing && 'not over',
    seen.rootCause && `root cause: ${seen.rootCause}`,
    suspect && `suspect: ${suspect.name}`,
  ].filter(Boolean)
      .join('; ');
}

export function openStall(id: string): void {
  choose({stall: id});
  const opener = byId('stalls').querySelector<HTMLElement>('[aria-expanded=true]');
  opener?.focus({preventScroll: true});
  opener?.scrollIntoView({block: 'start'});
}

export function drawStalls(stalls: Stall[], openId: string): void {
  const opened = stalls.find((stall) => stall.id === openId);
  const opener = (seen: Stall) => button(
      `stall ${seen.id}`, () => choose({stall: seen === opened ? '' : seen.id}),
      {class: 'opener', 'aria-expanded': seen === opened}, formatMoment(seen.start));
  const holder = ({holder: name, rootCause, waiter}: Stall) => {
    const made = nameButton('holder', name);
    made.classList.toggle('blame', !isPlaceholder(name) && !rootCause && name !== waiter);
    return made;
  };
  drawTable<Stall>({
    id: 'stalls',
    items: stalls,
    columns: [
      {title: 'Began (UTC)', value: ({start}) => start, cell: opener},
      {
        title: 'Lasted',
        value: (seen) => seen.duration,
        cell: (seen) => formatDuration(seen.duration),
        isFigure: true
      },
      {
        title: 'Waiter',
        value: (stall) => stall.waiter,
        cell: (stall) => nameButton('waiter', stall.waiter)
      },
      {
        title: 'Lock or [cause]',
        value: (stall) => stall.on,
        cell: (stall) => nameButton('on', stall.on)
      },
      {title: 'Holder', value: (seen) => seen.holder, cell: holder},
      {
        title: 'Note',
        value: noteOn,
        cell: (seen) => html(seen.deadlock ? 'strong' : 'span', {}, noteOn(seen))
      },
      hosts.length > 1 && {title: 'Host', value: (stall) => stall.host},
      {
        title: 'Tasks',
        value: (stall) => stall.tasks,
        cell: (stall) => formatCount(stall.tasks),
        isFigure: true
      },
    ],
    empty: 'No stall or hang was reported here.',
    opened,
    details: opened && detailsOf(opened),
  });
}

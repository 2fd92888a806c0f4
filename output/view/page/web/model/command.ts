import {Filters} from './choice';
import {formatIso} from './words';

// In an option's value a comma separates, and a few other characters are wild.
function asGlob(name: string): string {
  const glob = name.includes(',') || /[*?]/.test(name) ?
      name.replace(/[[*?]/g, '[$&]').replace(/,/g, '?') :
      name;
  return /^[\w./:@][\w./:@-]*$/.test(glob) ? glob : `'${glob.replace(/'/g, '\'\\\'\'')}'`;
}

// The options that give the same figures in a terminal.
export function commandFor(filters: Filters): string {
  const named: Array<[string, string[]]> = [
    ['since', Number.isFinite(filters.from) ? [formatIso(filters.from + 1)] : []],
    ['until', Number.isFinite(filters.to) ? [formatIso(filters.to)] : []],
    ['host', [filters.host]],
    ['waiter', [filters.waiter]],
    ['exclude-waiter', filters.notWaiter],
    ['holder', [filters.holder]],
    ['exclude-holder', filters.notHolder],
    ['on', [filters.on]],
  ];
  const options = named.flatMap(
      ([option, names]) => names.filter(Boolean).map((name) => `--${option}=${asGlob(name)}`));
  return ['lockblame report', ...options, 'FILE...'].join(' ');
}

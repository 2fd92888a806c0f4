// The `lockblame report` command that gives the same words and figures as a view of the page.
import {Filters} from './choice';
import {report} from './data';
import {formatIso} from './words';

type Option = [name: string, value: string];

function forShell(word: string): string {
  return /^[\w./:@-]+$/.test(word) ? word : `'${word.replace(/'/g, '\'\\\'\'')}'`;
}

// Turns a name into a glob that matches it. In an option's value, commas separate names, spaces at
// the ends are dropped, and `*` and `?` are wildcards. So wildcards are put in brackets, and commas
// and outer spaces become `?`.
function asGlob(name: string): string {
  return /[,*?]|^ | $/.test(name) ? name.replace(/[[*?]/g, '[$&]').replace(/,|^ | $/g, '?') : name;
}

function periodOptions(filters: Filters): Option[] {
  const since = Math.max(filters.from + 1, report.origin.since ?? -Infinity);
  const until = Math.min(filters.to, report.origin.until ?? Infinity);
  return Object.entries({since, until})
      .filter(([, time]) => Number.isFinite(time))
      .map(([name, time]) => [name, formatIso(time)]);
}

function asOptions(names: Record<string, string[]>): Option[] {
  return Object.entries(names).flatMap(
      ([option, values]) => values.filter(Boolean).map((name): Option => [option, asGlob(name)]));
}

// The options for this view, including those with which the page was made. A second `--waiter`
// would match more workloads and not fewer, so a name that the reader has chosen replaces the globs
// that were given for that option.
export function optionsFor(filters: Filters): string[] {
  const {host, waiter, holder, on} = filters;
  const chosen = asOptions({host: [host], waiter: [waiter], holder: [holder], on: [on]});
  const given = report.origin.filters.filter(([name]) => !chosen.some(([own]) => own === name));
  const excluded =
      asOptions({'exclude-waiter': filters.notWaiter, 'exclude-holder': filters.notHolder});
  return [...periodOptions(filters), ...given, ...chosen, ...excluded].map(
      ([name, value]) => `--${name}=${forShell(value)}`);
}

// The events of a live trace were not saved, so there is no command for its page.
export function commandFor(filters: Filters): string {
  const {input} = report.origin;
  if (input.length === 0) return '';
  return ['lockblame report', ...optionsFor(filters), ...input.map(forShell)].join(' ');
}

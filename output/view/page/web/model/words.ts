// Figures as `lockblame report` writes them.
const UNITS: Array<[string, number]> =
    [['us', 1e3], ['ms', 1e6], ['s', 1e9], ['min', 60e9], ['h', 3600e9]];

// Like toFixed(), but rounds an exact half to the even digit as C++ does, so that the page shows
// the same figures as `lockblame report`.
function fixed(value: number, decimals: number): string {
  const scale = 10 ** decimals;
  const roundsDown = Number.isInteger(value * 8) && value * scale % 2 === 0.5;
  return (roundsDown ? Math.floor(value * scale) / scale : value).toFixed(decimals);
}

export function formatDuration(ns: number): string {
  if (ns < 1000) return `${Math.round(ns)} ns`;
  const [name, size] = UNITS.find(([, each]) => ns / each < 999.5) ?? UNITS[UNITS.length - 1];
  const value = ns / size;
  return `${fixed(value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${name}`;
}

const COUNTS = new Intl.NumberFormat('en');

export function formatCount(count: number): string {
  return COUNTS.format(count);
}

export function formatShare(part: number, whole: number): string {
  if (part === 0) return '0%';
  if (part >= whole) return '100%';
  const percent = 100 * part / whole;
  return percent < 1 ? '<1%' : `${Math.min(Math.round(percent), 99)}%`;
}

export function formatIso(time: number): string {
  return new Date(time).toISOString().replace('.000', '');
}

// Formats a time in UTC, as in "2026-01-09 10:15:00". Every time on the page is written like this.
export function formatMoment(time: number): string {
  return formatIso(time).replace('T', ' ').slice(0, 19);
}

// Reads what formatMoment() writes. The seconds, or the whole time of day, may be left out.
export function parseMoment(typed: string): number {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[ T]([\d:.]+))?$/.exec(typed.trim()) ?? [];
  return Date.parse(`${day}T${time ?? '00:00'}Z`);
}

export function formatPeriod(from: number, to: number): string {
  const [start, end] = [from, to].map(formatMoment);
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}

// The name to use in a sentence. Tables call the root cgroup "/", which is unclear among words.
export function amongWords(name: string): string {
  return name === '/' ? 'the root cgroup' : name;
}

// Shortens a long name for a narrow place, to the words that tell it from the other names and its
// last word. Among its replicas, "shop/web-7d9f8c6b5d-x2x4q/app" becomes "…x2x4q/app".
export function tellingPart(name: string, others: string[]): string {
  if (name.length < 24) return name;
  const wordsOf = (each: string) => each.split(/(?<=[-/])/);
  const words = wordsOf(name);
  const firstDifference = (other: string[]) => words.findIndex((word, i) => word !== other[i]);
  const kept = new Set([...others.map(wordsOf).map(firstDifference), words.length - 1]);
  return words.map((word, i) => kept.has(i) ? word : '\n').join('').replace(/\n+/g, '…');
}

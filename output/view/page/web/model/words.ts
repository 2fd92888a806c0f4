// Figures as `lockblame report` writes them.
const UNITS: Array<[string, number]> =
    [['us', 1e3], ['ms', 1e6], ['s', 1e9], ['min', 60e9], ['h', 3600e9]];

// C++ rounds an exact half to the even digit, where toFixed() rounds it up.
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

// "2026-01-09 10:15:00", in UTC.
export function formatMoment(time: number): string {
  return formatIso(time).replace('T', ' ').slice(0, 19);
}

export function formatPeriod(from: number, to: number): string {
  const [start, end] = [from, to].map((time) => formatIso(time).slice(0, -1).replace('T', ' '));
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) ++length;
  return length;
}

// For a narrow place: the name from the word in which it first differs from the most similar one.
export function tellingPart(name: string, others: string[]): string {
  const lengths = others.map((other) => other === name ? 0 : sharedStart(name, other));
  const shared = name.slice(0, Math.max(0, ...lengths));
  const wordStart = shared.replace(/[^-/_.]{0,12}$/, '').length;
  return wordStart > 8 ? `…${name.slice(wordStart)}` : name;
}

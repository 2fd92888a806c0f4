// Reads the data that `lockblame report` wrote into the page. In that data, each name is an index
// into `texts`, and the long tables are flat lists of numbers. Points in time are in milliseconds,
// and durations of waiting are in nanoseconds.
type Numbered<Fields> = {
  [Name in keyof Fields]?: number
};

export type Period = [number, number];

export interface Row {
  host: string;
  waiter: string;
  on: string;           // a lock, or a cause in brackets
  holder: string;       // as `--holder` matches it
  holderWords: string;  // the holder's name, or the reason why there is none
  relation: string;
  cause: string;
  topic: string;  // what `lockblame explain` calls `on`, if it knows it
}

export interface Party {
  role: string;
  name: string;
  state: string;
  doing: string;
  cgroup: string;
  image: string;
  commandLine: string;
  stack: string;
}

export interface Stall {
  id: string;
  host: string;
  waiter: string;
  on: string;
  holder: string;
  rootCause: string;
  note: string;
  tasks: number;
  start: number;   // the start of the stall's longest wait
  period: Period;  // the whole time in which the stall was going on
  duration: number;
  ongoing: boolean;
  message: string;
  parties: Party[];
}

export interface ChainBox {
  kind: string;
  role: string;
  name: string;
  detail: string;
}

const INCIDENT_TEXTS = [
  'host', 'waiter', 'on',
  'what',        // `on` without its device, which differs from host to host
  'owner',       // the waiter's Deployment or the like, or else its name
  'otherOwner',  // the same of the culprit or the suspect
  'otherSide',   // which of those two it is: "culprit" or "suspect"
  'culprit',     // as the table of `report --incidents` has it
  'note',
  'victim',  // see incidentsIn() in findings.ts
] as const;

export interface Incident extends Record<typeof INCIDENT_TEXTS[number], string> {
  id: string;
  holders: string[];  // its culprit, and then its fellow victims
  periods: Period[];  // there are two if the clock was stepped meanwhile
  duration: number;
  heldUp: number;
  sentences: string[];
  advice: string[];
  chain: ChainBox[];
}

interface WrittenStall extends
    Numbered<Pick<Stall, 'host'|'waiter'|'on'|'holder'|'rootCause'|'note'>>,
    Pick<Stall, 'id'|'tasks'|'duration'|'ongoing'|'message'> {
  times: [number, number, number];  // its start, and then its period
  parties: Array<[string, number, number, string, number, number, number, number]>;
}

// These are INCIDENT_TEXTS, and then the other fields of Incident in their order.
type WrittenIncident =
    [number[], number[], number[], number, number, number[], number[], number[][]];

interface Written {
  verdict: {sentences: string[], caveats: string[]};
  wordsForNoIncident: Record<'noIncident'|'whatCounts'|'neverSeen'|'nothingWatched', string>;
  incidents: WrittenIncident[];  // worst first
  incidentCount: number;
  hasAllIncidents: boolean;
  origin: {
    filters: Array<[string, string]>,
    input: string[],  // empty for a live trace
    since: number|null,
    until: number|null,
  };
  scope: string;
  warnings: string[];
  caveats: string[];
  merged: string[];
  texts: string[];
  placeholders: number[];
  holderAliases: Array<[number, number]>;  // a holder, and another name that chooses it
  step: number;
  stepLengths: number[];
  firstStep: number;  // counted from 1970; steps in the tables are relative to this one
  rows: Array<Numbered<Row>>;
  cells: number[];  // row, step, total, count, longest
  stacks: number[][];
  waiterCells: number[];  // row, step, stack, total
  holderCells: number[];
  instanceCells: number[];  // row, step, name, total
  runHosts: number[];
  spans: number[];  // run, step, start, end
  // Four numbers for each period in which an agent watched: the host, the start, the end, and the
  // start of a window that `--until` has cut off (or 0 if there is none).
  watches: number[];
  pressure: number[];  // host, waiter, step, then each of PRESSURES
  stalls: WrittenStall[];
  stallCount: number;
}

export const PRESSURES = ['Locks', 'Other waits', 'No CPU', 'Throttled', 'I/O', 'Memory'];

export const report: Written = JSON.parse(document.getElementById('data')?.textContent ?? '');

export function text(id = 0): string {
  return report.texts[id];
}

function texts(ids: number[]): string[] {
  return ids.map((id) => text(id));
}

function readRow(row: Numbered<Row>): Row {
  return {
    host: text(row.host),
    waiter: text(row.waiter),
    on: text(row.on),
    holder: text(row.holder),
    holderWords: text(row.holderWords),
    relation: text(row.relation),
    cause: text(row.cause),
    topic: text(row.topic),
  };
}

function readParty(written: WrittenStall['parties'][0]): Party {
  const [role, name, state, doing, cgroup, image, commandLine, stack] = written;
  return {
    role,
    name: text(name),
    state: text(state),
    doing,
    cgroup: text(cgroup),
    image: text(image),
    commandLine: text(commandLine),
    stack: text(stack),
  };
}

function readStall(written: WrittenStall): Stall {
  const [start, from, to] = written.times;
  return {
    ...written,
    // Ids are unique only on their own host.
    id: `${text(written.host)}/${written.id}`,
    host: text(written.host),
    waiter: text(written.waiter),
    on: text(written.on),
    holder: text(written.holder),
    rootCause: text(written.rootCause),
    note: text(written.note),
    start,
    period: [from, to],
    parties: written.parties.map(readParty),
  };
}

function readIncident(written: WrittenIncident, place: number): Incident {
  const [names, holders, times, duration, heldUp, sentences, advice, chain] = written;
  return {
    ...Object.fromEntries(INCIDENT_TEXTS.map((field, i) => [field, text(names[i])])),
    id: String(place + 1),
    holders: texts(holders),
    periods: d3.range(0, times.length, 2).map((at) => [times[at], times[at + 1]]),
    duration,
    heldUp,
    sentences: texts(sentences),
    advice: texts(advice),
    chain: chain.map(texts).map(([kind, role, name, detail]) => ({kind, role, name, detail})),
  } as Incident;
}

export const rows: Row[] = report.rows.map(readRow);

// Deadlocks first, then the longest.
export const stalls: Stall[] = report.stalls.map(readStall);

export const incidents: Incident[] = report.incidents.map(readIncident);

export const hosts: string[] =
    [...new Set(texts(report.watches.filter((_, at) => at % 4 === 0)))].sort();

export const ITSELF = '(itself)';

const placeholders = new Set([ITSELF, ...texts(report.placeholders)]);

// Whether these are words such as "(unknown)", which stand where there is no name.
export function isPlaceholder(name: string): boolean {
  return placeholders.has(name);
}

export function isForeign(row: Row): boolean {
  return ['neighbour', 'pod', 'kernel'].includes(row.relation);
}

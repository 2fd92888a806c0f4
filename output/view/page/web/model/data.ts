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
  holder: string;       // the holder's name, in the form that `--holder` takes
  holderWords: string;  // the holder's name, or the reason why there is none
  relation: string;
  cause: string;
  topic: string;  // the name to pass to `lockblame explain` for `on`; empty if there is none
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
  'owner',       // the waiter's Deployment or the like, or else the waiter's own name
  'otherOwner',  // like `owner`, but for the culprit or the suspect
  'otherSide',   // whether `otherOwner` is that of a "culprit" or a "suspect"
  'culprit',     // the text of the culprit's column in `report --incidents`
  'note',
  'victim',  // if this is only a side effect of another incident, that incident's waiter
] as const;

export interface Incident extends Record<typeof INCIDENT_TEXTS[number], string> {
  id: string;
  holders: string[];  // the culprit, and then the workloads in the chain that leads to it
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
  times: [number, number, number];  // Stall.start, and then the two ends of Stall.period
  parties: Array<[string, number, number, string, number, number, number, number]>;
}

// An Incident as the page's data stores it, in an array to save space. The first element has the
// texts in INCIDENT_TEXTS. The others are `holders` to `chain`, in the order of Incident's fields.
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
  holderAliases: Array<[number, number]>;  // a holder, and another name that matches it in a filter
  step: number;
  stepLengths: number[];
  // Time is divided into steps of `step` ms, numbered from 1970. The step numbers in the flat lists
  // below are relative to this one.
  firstStep: number;
  rows: Array<Numbered<Row>>;
  cells: number[];  // five numbers each: index in `rows`, step, total, count, longest wait
  stacks: number[][];
  waiterCells: number[];  // four numbers each: index in `rows`, step, index in `stacks`, total
  holderCells: number[];
  // Four numbers each: index in `rows`, step, file name or the like, total.
  instanceCells: number[];
  runHosts: number[];
  // When each agent was running within each step. There are four numbers for each: the agent's
  // index in `runHosts`, the step, the start and the end.
  spans: number[];
  // Four numbers for each period in which an agent watched: the host, the start, the end, and the
  // start of the reporting window that was left out because it ends after `--until` (or 0 if there
  // is none).
  watches: number[];
  pressure: number[];  // repeats: host, waiter, step, and then a time for each of PRESSURES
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

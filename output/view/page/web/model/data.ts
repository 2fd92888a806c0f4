// What `lockblame report` wrote into the page. There, names are numbers in `texts`, and the long
// tables are flat lists of numbers. Times are in milliseconds, and waiting in nanoseconds.
type Numbered<Fields> = {
  [Name in keyof Fields]?: number
};

export interface Row {
  host: string;
  waiter: string;
  on: string;           // a lock, or a cause in brackets
  holder: string;       // as `--holder` matches it
  holderWords: string;  // the same, or why there is none
  relation: string;
  cause: string;
  about: string;  // what `on` is, in words
  advice: string;
  suspect: string;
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

// Each of these was going on from `from` to `to`.
export interface Stall {
  id: string;
  host: string;
  waiter: string;
  on: string;
  holder: string;
  rootCause: string;
  tasks: number;
  start: number;  // of its longest wait
  from: number;
  to: number;
  duration: number;
  ongoing: boolean;
  deadlock: boolean;
  sentences: string[];
  advice: string[];
  parties: Party[];
}

export interface Incident {
  host: string;
  waiter: string;
  on: string;
  holders: string[];  // its culprit, and then its fellow victims
  from: number;
  to: number;
  sentences: string[];
  advice: string[];
}

interface WrittenStall extends
    Numbered<Pick<Stall, 'host'|'waiter'|'on'|'holder'|'rootCause'>>,
    Pick<Stall, 'id'|'tasks'|'duration'|'ongoing'|'deadlock'|'sentences'> {
  times: [number, number, number];  // start, from, to
  advice: number[];
  parties: Array<[string, number, number, string, number, number, number, number]>;
}

interface WrittenIncident extends Numbered<Pick<Incident, 'host'|'waiter'|'on'>>,
                                  Pick<Incident, 'from'|'to'> {
  holders: number[];
  sentences: number[];
  advice: number[];
}

interface Written {
  verdict: {sentences: string[], advice: string[], others: string[]};
  incidents: WrittenIncident[];  // worst first
  incidentCount: number;
  scope: string;
  caveats: string[];
  merged: string[];
  texts: string[];
  step: number;
  stepLengths: number[];
  firstStep: number;  // counted from 1970; the tables count from it
  rows: Array<Numbered<Row>>;
  cells: number[];  // row, step, total, count, longest
  stacks: number[][];
  waiterCells: number[];  // row, step, stack, total
  holderCells: number[];
  runHosts: number[];
  spans: number[];     // run, step, start, end
  watches: number[];   // host, start, end
  pressure: number[];  // host, waiter, step, then each of PRESSURES
  stalls: WrittenStall[];
  stallCount: number;
}

export const PRESSURES = ['Locks', 'Other waits', 'No CPU', 'Throttled', 'I/O', 'Memory'];

export const report: Written = JSON.parse(document.getElementById('data')?.textContent ?? '');

export function text(id = 0): string {
  return report.texts[id];
}

export const rows: Row[] = report.rows.map((row) => ({
                                             host: text(row.host),
                                             waiter: text(row.waiter),
                                             on: text(row.on),
                                             holder: text(row.holder),
                                             holderWords: text(row.holderWords),
                                             relation: text(row.relation),
                                             cause: text(row.cause),
                                             about: text(row.about),
                                             advice: text(row.advice),
                                             suspect: text(row.suspect),
                                           }));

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

function texts(ids: number[]): string[] {
  return ids.map((id) => text(id)).filter(Boolean);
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
    start,
    from,
    to,
    advice: texts(written.advice),
    parties: written.parties.map(readParty),
  };
}

function readIncident(written: WrittenIncident): Incident {
  return {
    ...written,
    host: text(written.host),
    waiter: text(written.waiter),
    on: text(written.on),
    holders: texts(written.holders),
    sentences: texts(written.sentences),
    advice: texts(written.advice),
  };
}

// Deadlocks first, then the longest.
export const stalls: Stall[] = report.stalls.map(readStall);

export const incidents: Incident[] = report.incidents.map(readIncident);

export const hosts: string[] =
    [...new Set(report.watches.filter((_, at) => at % 3 === 0).map((id) => text(id)))].sort();

export function isPlaceholder(name: string): boolean {
  return name.startsWith('(') && name.endsWith(')');
}

export function isForeign(row: Row): boolean {
  return ['neighbour', 'pod', 'kernel'].includes(row.relation);
}

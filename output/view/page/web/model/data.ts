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

// One event of a stall.
export interface Sighting {
  time: number;
  duration: number;
  ongoing: boolean;
  deadlock: boolean;
  holder: string;
  rootCause: string;
}

export interface Stall {
  id: string;
  host: string;
  waiter: string;
  on: string;
  tasks: number;
  sentences: string[];
  advice: string[];
  parties: Party[];
  sightings: Sighting[];
}

interface WrittenStall extends Numbered<Pick<Stall, 'host'|'waiter'|'on'|'advice'>> {
  id: string;
  tasks: number;
  sentences: string;
  parties: Array<[string, number, number, string, number, number, number, number]>;
  sightings: Array<[number, number, boolean, boolean, number, number]>;
}

interface Written {
  verdict: {sentences: string[], advice: string[], waiter: string, on: string};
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

function readSighting(written: WrittenStall['sightings'][0]): Sighting {
  const [time, duration, ongoing, deadlock, holder, rootCause] = written;
  return {time, duration, ongoing, deadlock, holder: text(holder), rootCause: text(rootCause)};
}

function readStall(written: WrittenStall): Stall {
  return {
    // Ids are unique only on their own host.
    id: `${text(written.host)}/${written.id}`,
    host: text(written.host),
    waiter: text(written.waiter),
    on: text(written.on),
    tasks: written.tasks,
    sentences: written.sentences.split('\n'),
    advice: text(written.advice).split('\n'),
    parties: written.parties.map(readParty),
    sightings: written.sightings.map(readSighting),
  };
}

export const stalls: Stall[] = report.stalls.map(readStall);

export const hosts: string[] = [...new Set(report.runHosts.slice(1).map((id) => text(id)))].sort();

export function isPlaceholder(name: string): boolean {
  return name.startsWith('(') && name.endsWith(')');
}

export function isForeign(row: Row): boolean {
  return ['neighbour', 'pod', 'kernel'].includes(row.relation);
}

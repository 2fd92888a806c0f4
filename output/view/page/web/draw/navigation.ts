// Each change of the filters or the view adds an entry to the browser's history, so going back
// undoes it.
import {Choice, fromAddress, toAddress} from '../model/choice';
import {Period} from '../model/data';

let draw: (choice: Choice) => void = () => undefined;
let isGoingBack = false;
let latestGesture: object|undefined;

export function chosen(): Choice {
  return fromAddress(location.hash);
}

export function stepsTaken(): number {
  return history.state?.steps ?? 0;
}

// Returns the section to hold still during a redraw. It is the one with the focus, if that is
// visible. Otherwise it is the one at an imaginary line, which moves from the top of the window to
// the bottom as the reader scrolls from the start of the page to its end.
function sectionInView(focused: HTMLElement|null): HTMLElement|undefined {
  const own = focused?.closest<HTMLElement>('section');
  const isVisible = ({top, bottom}: DOMRect) => bottom > 0 && top < innerHeight;
  if (own && isVisible(own.getBoundingClientRect())) return own;
  if (scrollY === 0) return undefined;
  const line = innerHeight * scrollY / (document.documentElement.scrollHeight - innerHeight);
  return [...document.querySelectorAll<HTMLElement>('section:not([hidden])')]
      .filter((section) => section.getBoundingClientRect().top < line)
      .pop();
}

// Redraws the page. The lists change their height, so the window is scrolled to keep one section
// where it was. The focus returns to the same button or, if that is gone, to the part of the page
// that held it.
export function redraw(): void {
  const focused = document.activeElement as HTMLElement | null;
  const part = focused?.closest<HTMLElement>('section, nav, header');
  const key = focused?.dataset?.key;
  const anchor = sectionInView(focused);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  draw(chosen());
  if (anchor && !anchor.hidden) scrollBy(0, anchor.getBoundingClientRect().top - top);
  if (!key || document.activeElement === focused) return;
  const again = part?.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  (again ?? part)?.focus({preventScroll: true});
}

// Applies a change of the filters or the view, and redraws. Successive calls with the same
// `gesture` object, such as presses of an arrow key in one list, share one history entry and are
// undone together.
export function choose(change: Partial<Choice>, gesture?: object): void {
  const address = toAddress({...chosen(), ...change});
  if (gesture && gesture === latestGesture) {
    amend(change);
  } else if (address !== toAddress(chosen())) {
    history.pushState({steps: stepsTaken() + 1}, '', address);
    latestGesture = gesture;
  }
  redraw();
}

// A Period includes its start, but a filter keeps only what comes after its `from`. So the filter
// starts a millisecond earlier.
export function choosePeriod([from, to]: Period): void {
  choose({from: from - 1, to});
}

// Changes the choice without a new entry in the history. This is for typing, where each letter
// should not be a step to undo.
export function amend(change: Partial<Choice>): void {
  history.replaceState(history.state, '', toAddress({...chosen(), ...change}));
}

// history.back() takes effect a moment later. A second click in that moment is ignored, since it
// could go back to before the report was opened.
export function undo(): void {
  if (isGoingBack || stepsTaken() === 0) return;
  isGoingBack = true;
  history.back();
}

export function start(drawAll: (choice: Choice) => void): void {
  draw = drawAll;
  history.scrollRestoration = 'manual';
  let width = innerWidth;
  addEventListener('popstate', () => {
    isGoingBack = false;
    latestGesture = undefined;
    redraw();
  });
  addEventListener('resize', () => {
    if (width !== innerWidth) redraw();
    width = innerWidth;
  });
  redraw();
}

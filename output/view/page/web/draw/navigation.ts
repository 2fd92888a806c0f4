// Each choice is an entry in the browser's history, which is thus also the way to undo it.
import {Choice, fromAddress, toAddress} from '../model/choice';

let draw: (choice: Choice) => void = () => undefined;

export function chosen(): Choice {
  return fromAddress(location.hash);
}

export function stepsTaken(): number {
  return history.state?.steps ?? 0;
}

// If what had the keyboard is gone, its section gets it.
export function redraw(): void {
  const focused = document.activeElement as HTMLElement | null;
  const section = focused?.closest<HTMLElement>('section, nav, header');
  const key = focused?.dataset?.key;
  const top = section?.getBoundingClientRect().top;
  draw(chosen());
  if (section && top !== undefined && !section.hidden && section.tagName === 'SECTION') {
    scrollBy(0, section.getBoundingClientRect().top - top);
  }
  if (!key || document.activeElement === focused) return;
  const again = section?.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  (again ?? section)?.focus({preventScroll: true});
}

export function choose(change: Partial<Choice>): void {
  const address = toAddress({...chosen(), ...change});
  if (address !== toAddress(chosen())) history.pushState({steps: stepsTaken() + 1}, '', address);
  redraw();
}

// For typing, where each letter should not be a step to undo.
export function amend(change: Partial<Choice>): void {
  history.replaceState(history.state, '', toAddress({...chosen(), ...change}));
}

export function start(drawAll: (choice: Choice) => void): void {
  draw = drawAll;
  let width = innerWidth;
  addEventListener('popstate', redraw);
  addEventListener('resize', () => {
    if (width !== innerWidth) redraw();
    width = innerWidth;
  });
  redraw();
}

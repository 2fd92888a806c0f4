// Helpers that build elements. Workloads choose their own names, so names must reach the page only
// through these helpers, which insert them as text or attributes and never as HTML.
export type Child = Node|string|false|undefined;
type Attributes = Record<string, string|number|boolean|undefined>;

function filled<Made extends Element>(made: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  return fill(made, ...children);
}

export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...children.filter((child): child is Node|string => Boolean(child)));
  return parent;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag, attributes: Attributes = {}, ...children: Child[]): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

// `key` identifies the button across redraws, so that redraw() can give it the focus again.
export function button(
    key: string, act: () => void, attributes: Attributes, ...children: Child[]): HTMLElement {
  const made = html('button', {type: 'button', 'data-key': key, ...attributes}, ...children);
  made.addEventListener('click', act);
  return made;
}

export function paragraphs(sentences: string[]): HTMLElement[] {
  return sentences.map((sentence) => html('p', {}, sentence));
}

// Advice puts commands and settings between backticks. They are shown as code.
export function adviceParagraphs(sentences: string[]): HTMLElement[] {
  const marked = (part: string, place: number) => place % 2 === 1 ? html('code', {}, part) : part;
  return sentences.map((sentence) => html('p', {}, ...sentence.split('`').map(marked)));
}

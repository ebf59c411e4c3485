// Brings a picture up to date by changing only the shapes that differ. Most of them survive an
// edit, and styling, laying out and painting them all afresh would take longer than the run.

/** An element or a text, as `warplens-draw` writes them. */
interface Shape {
  /** The opening tag, or the text. */
  source: string;
  /** Shapes of one kind can be turned into each other: the tag's name and its first class. */
  kind: string;
  children: Shape[];
  node?: ChildNode;
}

const SVG = "http://www.w3.org/2000/svg";
/** How many old shapes may be passed over to find one of the same kind. */
const LOOKAHEAD = 8;
const ESCAPES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };

const shown = new WeakMap<Element, Shape[]>();

const unescaped = (text: string) => text.replace(/&\w+;/g, (escape) => ESCAPES[escape] ?? escape);

function read(markup: string): Shape[] {
  const top: Shape[] = [];
  const open = [top];
  for (const source of markup.match(/<[^>]*>|[^<]+/g) ?? []) {
    if (source.startsWith("</")) {
      open.pop();
      continue;
    }
    const kind = /^<\w+(?: class="[\w-]*)?/.exec(source)?.[0] ?? "";
    const children: Shape[] = [];
    open.at(-1)?.push({ source, kind, children });
    if (kind && !source.endsWith("/>")) open.push(children);
  }
  return top;
}

function attributes(tag: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const [, name = "", value = ""] of tag.matchAll(/ ([\w-]+)="([^"]*)"/g)) found.set(name, value);
  return found;
}

function retag(element: Element, oldTag: string, tag: string): void {
  const old = attributes(oldTag);
  for (const [name, value] of attributes(tag)) {
    if (old.get(name) !== value) element.setAttribute(name, unescaped(value));
    old.delete(name);
  }
  for (const name of old.keys()) element.removeAttribute(name);
}

/** Gives the shape a node: that of an old shape of its kind, or else a new one. */
function realise(shape: Shape, old?: Shape): ChildNode {
  const name = shape.kind.slice(1).split(" ")[0];
  const node = old?.node ?? (name ? document.createElementNS(SVG, name) : new Text());
  if (shape.source !== old?.source) {
    if (name) retag(node as Element, old?.source ?? "", shape.source);
    else node.nodeValue = unescaped(shape.source);
  }
  patch(node, old?.children ?? [], shape.children);
  return (shape.node = node);
}

function patch(parent: Node, olds: Shape[], shapes: Shape[]): void {
  let next = 0;
  const removeUpTo = (end: number) => {
    while (next < end) olds[next++]?.node?.remove();
  };
  for (const shape of shapes) {
    const skipped = olds.slice(next, next + LOOKAHEAD).findIndex((old) => old.kind === shape.kind);
    if (skipped < 0) {
      parent.insertBefore(realise(shape), olds[next]?.node ?? null);
    } else {
      removeUpTo(next + skipped);
      realise(shape, olds[next++]);
    }
  }
  removeUpTo(olds.length);
}

/** Makes the host, which nothing else may fill, hold this markup. */
export function draw(host: Element, markup: string): void {
  const shapes = read(markup);
  patch(host, shown.get(host) ?? [], shapes);
  shown.set(host, shapes);
}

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

function unescaped(text: string): string {
  return text.includes("&") ? text.replace(/&\w+;/g, (escape) => ESCAPES[escape] ?? escape) : text;
}

function read(markup: string): Shape[] {
  const top: Shape[] = [];
  const outer: Shape[][] = [];
  const tagKind = /<\w+(?: class="[\w-]*)?/y;
  let siblings = top;
  for (let at = 0, end; at < markup.length; at = end) {
    const isTag = markup[at] === "<";
    end = isTag ? markup.indexOf(">", at) + 1 : markup.indexOf("<", at);
    if (end <= at) break;
    if (isTag && markup[at + 1] === "/") {
      siblings = outer.pop() ?? top;
      continue;
    }
    tagKind.lastIndex = at;
    const kind = tagKind.test(markup) ? markup.slice(at, tagKind.lastIndex) : "";
    const children: Shape[] = [];
    siblings.push({ source: markup.slice(at, end), kind, children, node: undefined });
    if (isTag && markup[end - 2] !== "/") {
      outer.push(siblings);
      siblings = children;
    }
  }
  return top;
}

/** Split at its quotes, a tag has each attribute's name and then its value. */
function retag(element: Element, oldTag: string, tag: string): void {
  const [old, parts] = [oldTag.split('"'), tag.split('"')];
  const name = (part = "") => part.slice(part.lastIndexOf(" ") + 1, -1);
  for (let at = 0; at + 1 < old.length; at += 2) {
    if (old[at] !== parts[at]) element.removeAttribute(name(old[at]));
  }
  for (let at = 0; at + 1 < parts.length; at += 2) {
    const isSame = old[at] === parts[at] && old[at + 1] === parts[at + 1];
    if (!isSame) element.setAttribute(name(parts[at]), unescaped(parts[at + 1] ?? ""));
  }
}

/** Gives the shape a node: that of an old shape of its kind, or else a new one. */
function realise(shape: Shape, old?: Shape): ChildNode {
  const { kind, source, children } = shape;
  const node = old?.node ?? (kind ? document.createElementNS(SVG, kind.split(/[< ]/)[1] ?? "") : new Text());
  if (source !== old?.source) {
    if (kind) retag(node as Element, old?.source ?? "", source);
    else node.nodeValue = unescaped(source);
  }
  patch(node, old?.children ?? [], children);
  return (shape.node = node);
}

function patch(parent: Node, olds: Shape[], shapes: Shape[]): void {
  let next = 0;
  for (const shape of shapes) {
    const end = Math.min(next + LOOKAHEAD, olds.length);
    let match = next;
    while (match < end && olds[match]?.kind !== shape.kind) match++;
    if (match === end) {
      parent.insertBefore(realise(shape), olds[next]?.node ?? null);
    } else {
      while (next < match) olds[next++]?.node?.remove();
      realise(shape, olds[next++]);
    }
  }
  while (next < olds.length) olds[next++]?.node?.remove();
}

/** Makes the host, which nothing else may fill, hold this markup. */
export function draw(host: Element, markup: string): void {
  const shapes = read(markup);
  patch(host, shown.get(host) ?? [], shapes);
  shown.set(host, shapes);
  // A hit test makes the browser style and lay out now, while it would only wait for the next frame.
  setTimeout(() => document.elementFromPoint(0, 0));
}

// The element's attributes.

/** Those that the page reads as the options of a link. */
export const options = (
  "v1 v2 expr offsets lesson lesson-file part step site tab sweep values plot arch dlcm bank-size l1-kb sms type width space " +
  "op if then-write file kernel shared cluster tensor-map tensor-maps define defines buffer buffers fill fills dump accesses grid block arg args " +
  "registers schedule seed reorder turns reorder sample max-instructions max-memory max-output"
).split(" ");

/** These shape the figure, and do not follow it into the playground. */
export const looks = ["views", "controls", "readonly"];

/** Beside one of these, a `<pre>` is only a fallback. */
export const programs = ["v1", "v2", "expr", "offsets", "src", "lesson", "lesson-file"];

export const known = [...options, ...looks, "src", "theme", "title", "sandbox"];

const GLOBAL = (
  "accesskey autocapitalize autocorrect autofocus class contenteditable dir draggable enterkeyhint exportparts hidden id " +
  "inert inputmode is lang markdown nonce popover role slot spellcheck style tabindex translate xmlns"
).split(" ");

/** HTML's own attributes, and those that frameworks add. */
function isForOthers(name: string): boolean {
  return GLOBAL.includes(name) || /^(data-|aria-|on|item|[vx]-|ng-|hx-)|[^a-z0-9-]/.test(name);
}

/** A sentence for each attribute that nothing reads. */
export function unknownAttributes(element: Element): string[] {
  const unknown = element.getAttributeNames().filter((name) => !known.includes(name) && !isForOthers(name));
  return unknown.map((name) => `<warp-lens> has no attribute “${name}”, so it was ignored.`);
}

export function pair(name: string, value: string): string {
  // Through bytes, since a lone surrogate would make encodeURIComponent throw.
  const wellFormed = new TextDecoder().decode(new TextEncoder().encode(value));
  return value ? `${name}=${encodeURIComponent(wellFormed)}` : name;
}

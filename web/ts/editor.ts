// CodeMirror behind a small facade. It is a bundle of its own, loaded when a kernel is first shown.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";
import { EditorState, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { type Mark, marks, positionOf, setMarks } from "./marks.ts";

export interface Shown {
  /** Each file has its own undo history. */
  file: string;
  text: string;
  readOnly: boolean;
  /** Absent while this text has not been run. */
  marks?: Mark[];
}

export interface EditorEvents {
  /** `replaced` says that a paste took the place of the whole text. */
  edit: (text: string, replaced: boolean) => void;
  select: (site: number) => void;
}

export interface Editor {
  show: (shown: Shown) => void;
  /** Puts the cursor there. */
  reveal: (line: number, column: number) => void;
  destroy: () => void;
}

const CUDA_KEYWORD = /^__(global|device|host|shared|constant|managed|restrict|forceinline|align|launch_bounds)__$/;
const CUDA_TYPE = /^(u?(char|short|int|long|longlong)[1-4]|(float|double)[1-4]|dim3|(__)?half2?|(__)?nv_bfloat162?)$/;

const language = StreamLanguage.define({
  ...cpp,
  token(stream, state) {
    const style = cpp.token(stream, state);
    if (style === "comment" || style === "string") return style;
    const word = stream.current();
    return CUDA_KEYWORD.test(word) ? "keyword" : CUDA_TYPE.test(word) ? "type" : style;
  },
});

function replacesAll(transaction: Transaction): boolean {
  const { selection, doc } = transaction.startState;
  const isWhole = selection.main.from === 0 && selection.main.to === doc.length;
  return isWhole && transaction.isUserEvent("input.paste");
}

/** The smallest single change between two texts, so that the cursor and the scroll stay. */
function difference(old: string, text: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  while (from < shorter && old[from] === text[from]) from++;
  let tail = 0;
  while (tail < shorter - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

export function mountEditor(parent: HTMLElement, events: EditorEvents): Editor {
  const states = new Map<string, EditorState>();
  const view = new EditorView({ parent });
  let key = "";
  let text: string | undefined;
  let currentLine: number | undefined;
  let showing = false;

  const createState = (shown: Shown) =>
    EditorState.create({
      doc: shown.text,
      extensions: [
        lineNumbers(),
        marks,
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        language,
        syntaxHighlighting(classHighlighter),
        bracketMatching(),
        EditorState.readOnly.of(shown.readOnly),
        EditorView.contentAttributes.of({ "aria-label": "CUDA source", tabindex: "0" }),
        // A dropped file is opened by the page, not inserted.
        EditorView.domEventHandlers({ drop: (event) => !!event.dataTransfer?.files.length }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged || showing) return;
          text = state.doc.toString();
          events.edit(text, transactions.some(replacesAll));
        }),
      ],
    });

  view.dom.addEventListener("click", ({ target }) => {
    const site = (target as Element).closest<HTMLElement>("[data-site]")?.dataset.site;
    if (site) events.select(Number(site));
  });

  /** Scrolls the editor alone, never the page or its host. */
  function follow(line: number | undefined): void {
    if (line === currentLine) return;
    currentLine = line;
    if (line === undefined || view.hasFocus) return;
    view.requestMeasure({
      read: () => view.lineBlockAt(positionOf(view.state.doc, line, 1)),
      write({ top, bottom }) {
        const { scrollTop, clientHeight } = view.scrollDOM;
        if (top < scrollTop || bottom + 8 > scrollTop + clientHeight) {
          view.scrollDOM.scrollTop = top - clientHeight / 2;
        }
      },
    });
  }

  function show(shown: Shown): void {
    showing = true;
    const shownKey = `${String(shown.readOnly)} ${shown.file}`;
    if (shownKey !== key) {
      states.set(key, view.state);
      key = shownKey;
      text = undefined;
      view.setState(states.get(key) ?? createState(shown));
    }
    if (shown.text !== text) {
      text = shown.text;
      const changes = difference(view.state.doc.toString(), view.state.toText(text).toString());
      view.dispatch({ changes, annotations: isolateHistory.of("full") });
    }
    if (shown.marks) {
      view.dispatch({ effects: setMarks.of(shown.marks) });
      follow(shown.marks.find((mark) => mark.current)?.line);
    }
    showing = false;
  }

  return {
    // An edit leads straight back here, and CodeMirror takes no change during another.
    show: (shown) => queueMicrotask(() => show(shown)),
    reveal(line, column) {
      queueMicrotask(() => {
        const anchor = positionOf(view.state.doc, line, column);
        view.dispatch({ selection: { anchor }, scrollIntoView: true });
        view.focus();
      });
    },
    destroy: () => view.destroy(),
  };
}

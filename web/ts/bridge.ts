// What the page's Rust calls as `warplens.*` (see web/src/bridge.rs). It runs before the page's
// wasm has arrived, so the worker starts alongside.

import { draw } from "./drawing.ts";
import type { Editor, EditorEvents, Shown } from "./editor.ts";
import { readFiles, savePng, saveText } from "./files.ts";
import { connectHost, tellFailure, tellGrade, tellLink, tellResult } from "./host.ts";
import { fetchMeasured } from "./measured.ts";
import { adoptProgress, readProgress, writeProgress } from "./progress.ts";
import { type Listener, Supervisor } from "./supervisor.ts";

let earlyFailure: string | undefined;

const supervisor = new Supervisor({
  answer: () => undefined,
  restarted: () => undefined,
  failed(cause) {
    earlyFailure = cause;
    const remedy = origin === "null" ? " In a sandboxed frame its files must allow CORS." : "";
    const loading = document.getElementById("loading");
    if (loading) loading.textContent = `warplens could not load: ${cause}.${remedy}`;
  },
});

function connectWorker(
  answer: Listener["answer"],
  restarted: Listener["restarted"],
  failed: Listener["failed"],
): void {
  supervisor.listener = { answer, restarted, failed };
  if (earlyFailure) failed(earlyFailure);
}

/** Stands in for the editor until its code has arrived. */
function createEditor(
  parent: HTMLElement,
  edit: EditorEvents["edit"],
  select: EditorEvents["select"],
): Editor {
  let editor: Editor | undefined;
  let latest: Shown | undefined;
  const code = import(new URL(ASSETS.editor, location.href).href);
  (code as Promise<typeof import("./editor.ts")>).then(
    ({ mountEditor }) => {
      if (!latest) return;
      parent.replaceChildren();
      editor = mountEditor(parent, { edit, select });
      editor.show(latest);
    },
    () => parent.prepend("The editor could not load. Reload the page to try again.\n\n"),
  );
  return {
    show(shown) {
      latest = shown;
      if (editor) editor.show(shown);
      else parent.textContent = shown.text;
    },
    reveal: (line, column) => editor?.reveal(line, column),
    destroy() {
      latest = undefined;
      editor?.destroy();
    },
  };
}

Object.assign(globalThis, {
  warplens: {
    connectWorker,
    // The bytes are a view of wasm memory, which is about to be reused.
    ask: (question: Uint8Array) => supervisor.ask(question.slice()),
    draw,
    createEditor,
    fetchLessons: async (): Promise<unknown> => (await fetch(ASSETS.lessons)).json(),
    fetchMeasured,
    copy: async (text: string) => navigator.clipboard.writeText(text),
    readFiles,
    savePng,
    saveText,
    readProgress,
    writeProgress,
    connectHost: (load: (fragment: string) => void, theme: (name: string) => void) =>
      connectHost({ load, theme, progress: adoptProgress }),
    tellFailure,
    tellGrade,
    tellLink,
    tellResult,
  },
});

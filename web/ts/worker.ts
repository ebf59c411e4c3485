// The worker: runs the engine a slice at a time, so that a new question is heard between slices.

import start, { Engine } from "warplens-engine";

/** The first message is the engine's wasm, and the rest are questions. */
export type ToWorker = ArrayBuffer | Uint8Array;
export type FromWorker = Uint8Array | "ready" | "taken" | { crashed: string };

let engine: Engine | undefined;
let scheduled = false;
let resting: number | undefined;
// Unlike a timer, a message to oneself is not slowed down.
const alarm = new MessageChannel();

function post(message: FromWorker | undefined): void {
  if (message) postMessage(message);
}

function crash(cause: unknown): void {
  engine = undefined;
  post({ crashed: String(cause) });
}

function schedule(): void {
  if (!scheduled) alarm.port2.postMessage(null);
  scheduled = true;
}

function advance(step: (engine: Engine) => Uint8Array | undefined): void {
  if (!engine) return;
  try {
    post(step(engine));
    clearTimeout(resting);
    const rest = engine.rest_ms();
    if (rest) resting = self.setTimeout(schedule, rest);
    else if (rest === 0) schedule();
  } catch (cause) {
    crash(cause);
  }
}

alarm.port1.onmessage = () => {
  scheduled = false;
  advance((engine) => engine.work());
};

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (data instanceof ArrayBuffer) {
    start({ module_or_path: data }).then(() => {
      engine = new Engine();
      post("ready");
    }, crash);
  } else {
    post("taken");
    advance((engine) => engine.take(data));
  }
};

// What web/bundle.mjs supplies.

declare const ASSETS: {
  /** Addresses, relative to the page. */
  engine: { core: string; rest: string };
  editor: string;
  lessons: string;
  litmus: string;
  /** The worker's script itself. */
  worker: string;
};

/** wasm-bindgen's glue for web/engine. */
declare module "warplens-engine" {
  export default function start(options: {
    module_or_path: BufferSource | Response;
  }): Promise<WebAssembly.Exports>;

  export function simulate(scenario: string): string;

  export class Engine {
    take(ask: Uint8Array): Uint8Array | undefined;
    work(): Uint8Array | undefined;
    rest_ms(): number | undefined;
  }
}

// What a real card gave in the litmus tests. The file is fetched when a test is first shown.

interface Row {
  card: string;
  counts: Record<string, number>;
}

/** As in web/src/app/measuring.rs. */
interface Measured {
  card: string;
  model: string;
  counts: [string, number][];
}

let rows: Promise<Record<string, Row | undefined>> | undefined;

export async function fetchMeasured(test: string): Promise<Measured | undefined> {
  rows ??= fetch(ASSETS.litmus).then((response) => response.json() as Promise<Record<string, Row>>);
  try {
    const row = (await rows)[test];
    if (!row) return undefined;
    const model = /\b[AH]\d00\b/.exec(row.card)?.[0] ?? row.card;
    return { card: row.card, model, counts: Object.entries(row.counts) };
  } catch {
    // The next test tries again.
    rows = undefined;
    return undefined;
  }
}

// What a real card gave in the litmus tests. The file is fetched when a test is first shown.

interface Row {
  card: string;
  counts: Record<string, number>;
}

let rows: Promise<Record<string, Row | undefined>> | undefined;

/** As `Measured` in web/src/app/measuring.rs. */
export async function fetchMeasured(test: string): Promise<{ card: string; counts: [string, number][] } | undefined> {
  rows ??= fetch(ASSETS.litmus).then((response) => response.json() as Promise<Record<string, Row>>);
  try {
    const row = (await rows)[test];
    return row && { card: row.card, counts: Object.entries(row.counts) };
  } catch {
    // The next test tries again.
    rows = undefined;
    return undefined;
  }
}

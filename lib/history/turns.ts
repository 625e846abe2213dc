import type { LogRecord } from './format.ts';

export interface LoggedTurn {
  /** The whole prompt, as it was typed. */
  prompt: string;
  /** What the transcript says that it changed, by label. */
  changed: string[];
}

/** Every turn of a log by its number, rewound ones too. */
export function loggedTurns(records: LogRecord[]): Map<number, LoggedTurn> {
  const turns = new Map<number, LoggedTurn>();
  let current: LoggedTurn | undefined;
  let isTyped = false;
  for (const record of records) {
    if (record.type === 'turn') {
      current = { prompt: record.prompt, changed: [] };
      isTyped = false;
      turns.set(record.turn, current);
    }
    if (record.type !== 'item' || !current) continue;
    const { kind, body, diff = [] } = record.item;
    if (kind === 'user' && !isTyped) [current.prompt, isTyped] = [body, true];
    if (kind === 'tool') current.changed.push(...diff.map(({ label }) => label));
  }
  return turns;
}

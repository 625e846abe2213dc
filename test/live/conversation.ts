// What every real server must do with Kiwi. The model may be a poor coder, so only the machinery is asserted.
import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import type { Event } from '../../lib/protocol/messages.ts';
import { kiwi } from '../support/kiwi.ts';
import { type Scratch, scratch, writeFiles } from '../support/scratch.ts';

export const PATIENCE_MS = 30 * 60_000;

/** A project whose agent has one tool, which keeps prompts short enough for a small model on a CPU. */
export function liveProject(model: object, files = {}) {
  // A small model miscopies a random path. With one folder, it gets the same prompts every time.
  const box = { ...scratch(), project: join(tmpdir(), 'kiwi-live') };
  const remove = () => rmSync(box.project, { recursive: true, force: true });
  remove();
  mkdirSync(box.project, { mode: 0o700 });
  onTestFinished(remove);
  writeFiles(box.project, { 'note.txt': 'The password is marmalade.\n', ...files });
  box.configure({ models: { live: model }, streamIdleTimeout: PATIENCE_MS / 1000, maxSteps: 8 });
  box.configure({ tools: ['read_file'] }, 'agents/reader.json');
  return box;
}

/** One `kiwi -p` turn. With `interrupt`, Ctrl-C comes as soon as the answer is seen to grow. */
export async function liveTurn(
  box: Scratch,
  args: string[],
  { env = {}, input = '', interrupt = false } = {},
) {
  const child = kiwi(box, ['--model', 'live', '--output', 'jsonl', '-p', ...args], { env, input });
  const events: Event[] = [];
  createInterface({ input: child.stdout }).on('line', (line) => {
    events.push(JSON.parse(line));
    const writing = events.findLast((event) => event.type === 'item')?.item.kind === 'text';
    if (interrupt && writing && events.at(-1).type === 'append' && !child.killed) child.kill('SIGINT');
  });
  const { exitCode, stderr } = await child;
  const items = events.filter((event) => event.type === 'item').map(({ item }) => item);
  const { usage, context } = events.findLast((event) => event.type === 'status')?.status ?? {};
  const before = events.find((event) => event.type === 'snapshot')?.status.usage;
  const spent = (kind: string) => usage[kind] - before[kind];
  const answer = events.findLast((event) => event.type === 'turn_end')?.answer ?? '';
  console.log(`> ${args[0]}\n${stderr}\n${answer}`);
  return { exitCode, stderr, events, items, context, spent, answer };
}

export async function expectConversation(box: Scratch, env = {}) {
  const agent = ['--agent', 'reader'];
  const first = await liveTurn(box, ['Read the file note.txt and tell me what it says.', ...agent], {
    env,
  });
  expect(first.exitCode, first.stderr).toBe(0);
  expect(first.items).toContainEqual(
    expect.objectContaining({ title: expect.stringMatching(/^Read note.txt/), state: 'done' }),
  );
  // The word is only in the tool's result.
  expect(first.answer).toMatch(/marmalade/i);

  const more = [...agent, '--continue'];
  const cut = await liveTurn(box, ['Now write a long story about a fox.', ...more], { env, interrupt: true });
  expect(cut.exitCode, cut.stderr).toBe(130);

  const last = await liveTurn(box, ['What was the password? Answer in one word.', ...more], { env });
  expect(last.exitCode, last.stderr).toBe(0);
  expect(last.context.used).toBeGreaterThan(first.context.used);
  console.log(`The last turn: ${last.spent('cacheRead')} tokens from the cache, ${last.spent('input')} new.`);
  return last;
}

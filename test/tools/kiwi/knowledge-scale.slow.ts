import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { baseFolder } from '../../../lib/knowledge/bases.ts';
import { sendJson, startHttp } from '../../support/http.ts';
import { kiwi } from '../../support/kiwi.ts';
import { call, startModel } from '../../support/model.ts';
import { scratch } from '../../support/scratch.ts';
import { startCalling } from '../../support/tool-calls.ts';

const files = (amount: number) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, n) => [`d${n % 50}/f${n}.md`, `A page about topic${n}.\n`]),
  );

test('indexes 10,000 files while the core goes on answering', async () => {
  const session = await startCalling(scratch(files(10_000)), 'knowledge');
  const isProgress = (event) => /[1-9]\d* of 10000 files/.test(event.item?.summary);
  session.start({ command: 'add', name: 'big', value: '.' });
  await expect.poll(() => session.events.some(isProgress), { interval: 1 }).toBe(true);
  session.link.send({ type: 'interrupt' });
  await session.idle();
  expect(session.events.findLast(({ type }) => type === 'turn_end')).toMatchObject({
    outcome: 'interrupted',
  });

  await session.run('/knowledge');
  expect(session.transcript()).toContain('only partly indexed');
  await session.run('/knowledge update');
  await session.run('/knowledge search a page on topic9876');
  expect(session.view.items.at(-1)?.body).toMatch(/^```\nd26\/f9876.md:1/);
  await session.run('/knowledge');
  expect(session.view.items.at(-1)?.body).toContain('10000 files');
});

test('after a kill, what was indexed is found, and update does only the rest', async () => {
  const box = scratch(files(300));
  // The fifth request comes once the first batch of 128 is written.
  const endpoint = await startHttp(({ body }, response, count) =>
    count === 5
      ? child.kill('SIGKILL')
      : sendJson(response, { data: JSON.parse(body).input.map(() => ({ embedding: [1] })) }),
  );
  box.configure({ knowledge: { embeddings: endpoint.url } });
  const model = await startModel([call('knowledge', { command: 'add', name: 'big', value: '.' })]);
  const child = kiwi(box, ['-p', 'go'], { env: model.env });
  expect((await child).signal).toBe('SIGKILL');
  appendFileSync(join(baseFolder('big'), 'index.jsonl'), '{"path":"torn');

  box.configure({});
  const { use } = await startCalling(box, 'knowledge');
  expect((await use({ command: 'search', query: 'topic0' })).text).toMatch(/^d0\/f0.md:1.*partly indexed/s);
  expect((await use({ command: 'update' })).text).toBe('"big": 172 files indexed, 128 unchanged.');
  expect((await use({ command: 'update' })).text).toBe('"big": 0 files indexed, 300 unchanged.');
});

import { expect, onTestFinished, test } from 'vitest';
import { termsOf } from '../../lib/base/text/terms.ts';
import { turn } from '../support/kiwi.ts';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startLlama } from './llama.ts';

const NOTES = {
  'a.md': ['Staff may take twenty days of paid leave each year.', 'how long is my vacation'],
  'b.md': [
    'Passwords are hashed with bcrypt before they reach the database.',
    'storing login credentials securely',
  ],
  'c.md': ['To roll back a release, redeploy the previous tag.', 'undoing broken production rollout'],
  'd.md': ['Invoices are sent monthly and must be settled by card.', 'when do customers get billed'],
  'e.md': ['The office kitchen has espresso and green tea.', 'where can I find coffee'],
  'f.md': ['Dogs are welcome on Fridays if kept on a leash.', 'bringing my puppy along'],
};
/** Dense in tokens, as code is, and so longer than the model takes. */
const CODE = Array.from({ length: 200 }, (_, n) => `x[${n}]=f(${n * 7},"${(n * 991).toString(16)}");`).join(
  '\n',
);

test('knowledge finds answers that share no word with their questions', async () => {
  const server = await startLlama(process.env.KIWI_TEST_EMBEDDING_MODEL, [
    '--embeddings',
    '--pooling',
    'mean',
  ]);
  onTestFinished(server.stop);
  const notes = Object.entries(NOTES);
  const box = scratch({
    ...Object.fromEntries(notes.map(([name, [text]]) => [name, text])),
    'code.js': CODE,
  });
  box.configure({ knowledge: { embeddings: server.url } });
  const searches = notes.map(([, [, query]]) => call('knowledge', { command: 'search', query }));
  const script = [
    call('knowledge', { command: 'add', name: 'notes', value: '.' }),
    ...searches,
    say('Done.'),
  ];
  const [added, ...found] = (await turn(box, script)).results.map(({ text }) => text);

  expect(added).toBe('"notes": 7 files indexed.');
  for (const [, [text, query]] of notes)
    expect(termsOf(query).filter((term) => termsOf(text).includes(term))).toEqual([]);
  expect(found.map((text) => text.split(':')[0])).toEqual(Object.keys(NOTES));
}, 600_000);

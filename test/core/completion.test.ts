import { expect, test } from 'vitest';
import { Completer } from '../../lib/core/completion.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

test('@ finds a file past the end of the listing that it keeps', async () => {
  const session = await startSession(scratch({ a: '', b: '', c: '', 'z/My_File.ts': '' }), []);
  const { items } = await new Completer(2).complete(session.core.conversation, '@my_f');
  expect(items).toEqual([{ text: '@z/My_File.ts' }]);
});

import { expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { scratch } from '../support/scratch.ts';
import { taskCommand, taskFiles, taskPrompt, taskScript } from '../support/task.ts';

test(':Kiwi mends a failing test, checked by the language server, with one key for each approval', async () => {
  const box = scratch(taskFiles);
  const chat = await startChat(box, taskScript(), { servers: ['tsc'], args: ['src/cart.ts'] });
  const line = async () => (await chat.lines('src/cart.ts'))[11].trim();

  await chat.keys(`:Kiwi ${taskPrompt}<CR>`);
  await chat.sees(/\+ +sum \+= line\.price \* line\.count;.*y yes/s);
  expect(await line()).toBe('sum += line.price;');
  await chat.listening();
  expect(await chat.focus()).toBe('src/cart.ts');
  await chat.keys('\\ky');
  await chat.sees(/\+ +sum \+= line\.price \* line\.quantity;.*y yes/s);
  expect(await line()).toBe('sum += line.price * line.count;');
  await chat.answer('y');
  await chat.listening();
  expect(await chat.screen()).toContain(taskCommand);
  await chat.keys('y');
  await chat.idle();

  const results = chat.model.results();
  expect(results.filter((result) => result.isError)).toEqual([]);
  const [grep, read, definition, mistake, fix, run] = results.map((result) => result.text);
  expect(grep).toContain('cart.test.ts');
  expect(read).toContain('sum += line.price;');
  expect(definition).toContain('src/money.ts:4');
  expect(mistake).toContain("Property 'count' does not exist");
  expect(fix).not.toContain('does not exist');
  expect(run).toContain('1 test passed');
  expect(await chat.transcript()).toContain('The test passes.');
  expect(box.read('src/cart.ts')).toContain('line.price * line.quantity');

  await chat.keys('<C-w>hu');
  expect(await line()).toBe('sum += line.price * line.count;');
  expect(await chat.lua('return vim.fn.execute("messages")')).not.toMatch(/E\d+:|error/i);
});

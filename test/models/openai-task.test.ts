import { expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { startChatModel } from '../support/chat-server.ts';
import { scratch } from '../support/scratch.ts';
import { taskFiles, taskPrompt, taskScript } from '../support/task.ts';

test('a failing test is mended in Neovim, over chat completions', async () => {
  const box = scratch(taskFiles);
  box.configure({
    provider: 'openai',
    model: 'qwen3',
    lsp: { timeout: 60, diagnosticsTimeout: 60 },
    bash: { timeout: 90 },
  });
  const model = await startChatModel(taskScript());
  const chat = await startChat(box, [], { servers: ['tsc'], args: ['src/cart.ts'], env: model.env });
  await chat.keys(`:Kiwi ${taskPrompt}<CR>`);
  // The two edits and the command each ask.
  for (const step of [4, 5, 6]) {
    await expect.poll(() => model.requests.length).toBe(step);
    await expect.poll(chat.state).toBe('waiting');
    await chat.listening();
    await chat.lua('require("kiwi").answer("yes")');
  }
  await expect.poll(chat.transcript).toContain('The test passes.');

  const [grep, read, definition, wrongEdit, , command] = model.results().map(({ text }) => text);
  expect(grep).toContain('src/cart.ts');
  expect(read).toContain('sum += line.price;');
  expect(definition).toContain('src/money.ts:4');
  expect(wrongEdit).toContain("Property 'count' does not exist");
  expect(command).toContain('1 test passed');
  expect(await chat.text('src/cart.ts')).toContain('line.price * line.quantity');
  expect(box.read('src/cart.ts')).toContain('line.price * line.quantity');
});

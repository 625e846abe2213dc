import { describe, expect, test } from 'vitest';
import { call, calls, gate, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

const files = { 'a.txt': 'one\n', 'b.txt': 'two\n' };

describe('requests', () => {
  test('ask for thinking, mark the cache, and only ever grow', async () => {
    const read = (path: string) => ({ ...call('read_file', { path }), thinking: '' });
    const kiwi = await startSession(scratch(files), [
      read('a.txt'),
      read('b.txt'),
      { thinking: 'Hm.', text: 'Done.' },
      say('Yes.'),
    ]);
    await kiwi.run('read both');
    await kiwi.run('/mode work');
    await kiwi.run('/tools off bash');
    await kiwi.run('sure?');

    const [first, ...later] = kiwi.model.requests;
    expect(first).toMatchObject({
      model: 'claude-sonnet-5-6',
      thinking: { type: 'adaptive', display: 'summarized' },
    });
    expect(first.system[0].cache_control).toEqual({ type: 'ephemeral' });
    for (const request of later) {
      expect([request.system, request.tools]).toEqual([first.system, first.tools]);
      expect(request.messages.at(-1).content.at(-1).cache_control).toBeDefined();
    }
    const thinking = later[2].messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === 'thinking');
    expect(thinking.map((block) => block.thinking)).toEqual(['', '', 'Hm.']);
    expect(kiwi.model.userText()).toMatch(/switched off these tools: bash[\s\S]*Mode is work/);
  });

  test('the first is at most 10 KB', async () => {
    const kiwi = await startSession(scratch(), [say('Hi.')]);
    await kiwi.run('go');
    expect(Buffer.byteLength(JSON.stringify(kiwi.model.requests[0]))).toBeLessThanOrEqual(10_000);
  });

  test('another model starts a segment without the old thinking', async () => {
    const kiwi = await startSession(scratch(), [{ thinking: 'Hm.', text: 'One.' }, say('Two.')]);
    await kiwi.run('first');
    kiwi.submit('/model');
    const pick = await kiwi.answer({ choice: 'yes', picked: [1] });
    await kiwi.idle();
    await kiwi.run('second');
    expect(pick.options.map(({ label }) => label)).toEqual([
      'claude-sonnet-5-6',
      'claude-opus-5-6',
      'claude-haiku-5-5',
    ]);
    expect(kiwi.model.requests[1].model).toBe('claude-opus-5-6');
    expect(kiwi.model.requests[1].messages[1].content).toEqual([{ type: 'text', text: 'One.' }]);
  });

  test('a 4.5 model gets a thinking budget', async () => {
    const kiwi = await startSession(scratch(), [say('Hi.')], { model: 'claude-haiku-4-5' });
    await kiwi.run('go');
    expect(kiwi.model.requests[0].thinking).toEqual({ type: 'enabled', budget_tokens: 32_000 });
    expect(kiwi.view.status.context.window).toBe(200_000);
  });

  test('half a character in a prompt or a call is made whole', async () => {
    const kiwi = await startSession(scratch(), [call('grep', { pattern: 'a\ud83e' }), say('ok')]);
    await kiwi.run('cut \ud83e');
    expect(kiwi.model.userText()).toContain('cut \ufffd');
    expect(kiwi.model.requests).toHaveLength(2);
  });
});

describe('stop reasons', () => {
  test('a call that was cut off never runs, and the whole ones before it do', async () => {
    const box = scratch(files);
    const cut = { name: 'write_file', json: '{"path":"c.txt","content":"half' };
    const kiwi = await startSession(
      box,
      [{ calls: [{ name: 'read_file', input: { path: 'a.txt' } }, cut], stop: 'max_tokens' }, say('ok')],
      { yolo: true },
    );
    await kiwi.run('go');
    expect(kiwi.model.results()).toMatchObject([
      { isError: false },
      { isError: true, text: expect.stringContaining('cut off') },
    ]);
    expect(() => box.read('c.txt')).toThrow();
  });

  test('at max_tokens the last call does not run even if it parses', async () => {
    const box = scratch(files);
    const kiwi = await startSession(
      box,
      [{ ...call('delete_file', { path: 'a.txt' }), stop: 'max_tokens' }, say('ok')],
      { yolo: true },
    );
    await kiwi.run('go');
    expect(box.read('a.txt')).toBe('one\n');
  });

  test('cut text is continued, but not for ever', async () => {
    const kiwi = await startSession(scratch(), () => ({ text: 'and so on', stop: 'max_tokens' }));
    await kiwi.run('go');
    expect(kiwi.model.requests).toHaveLength(4);
    expect(kiwi.transcript()).toContain('Raise the maxTokens setting');
  });

  test('pause_turn is resent unchanged', async () => {
    const kiwi = await startSession(scratch(), [
      { thinking: 'Hm.', text: 'Wait.', stop: 'pause_turn' },
      say('Done.'),
    ]);
    await kiwi.run('go');
    expect(kiwi.model.requests[1].messages.at(-1)).toMatchObject({
      role: 'assistant',
      content: [{ thinking: 'Hm.' }, { text: 'Wait.' }],
    });
  });

  test.each([
    ['refusal', 'The model refused (cyber: Scripted refusal.)'],
    ['schema_enforcement_failed', 'discarded a malformed reply'],
  ])('%s runs nothing, and says so', async (stop, shown) => {
    const box = scratch(files);
    const kiwi = await startSession(box, [{ ...call('delete_file', { path: 'a.txt' }), stop }, say('ok')], {
      yolo: true,
    });
    await kiwi.run('go');
    expect(kiwi.transcript()).toContain(shown);
    expect(box.read('a.txt')).toBe('one\n');
  });

  test('an empty reply does not end the turn silently, or spoil the next', async () => {
    const kiwi = await startSession(scratch(), [{ text: ' ' }, say('Here.')]);
    await kiwi.run('go');
    await kiwi.run('hello?');
    expect(kiwi.transcript()).toMatch(/without an answer[\s\S]*Here\./);
  });
});

describe('calls', () => {
  test('every call of a step is answered, in order, whatever becomes of the others', async () => {
    const step = calls(
      ['fs_read', { path: 'a.txt', end_line: null }],
      ['nope', {}],
      ['read_file', { start_line: 'x' }],
      ['use_tool', { tool_id: 'todo_read' }],
      ['a::b', {}],
    );
    const kiwi = await startSession(scratch(files), [step, say('ok')]);
    await kiwi.run('go');
    expect(kiwi.model.results().map(({ text, isError }) => [isError, text])).toEqual([
      [false, expect.stringContaining('one')],
      [true, 'There is no tool "nope". Look for one with tool_search.'],
      [true, 'Bad input for read_file: path is missing; start_line must be of type number.'],
      [false, expect.any(String)],
      [true, expect.stringContaining('no tool "a::b"')],
    ]);
  });

  test('a turn asks whether to go on at the step limit', async () => {
    const kiwi = await startSession(scratch(), () => call('ls'), { maxSteps: 2 });
    kiwi.submit('go');
    await kiwi.answer({ choice: 'yes', picked: [0] });
    const second = await kiwi.answer('no');
    await kiwi.idle();
    expect(second.title).toContain('4 steps');
    expect(kiwi.model.requests).toHaveLength(4);
  });
});

describe('steering and interrupting', () => {
  test.each([
    ['calls a tool', call('ls')],
    ['was about to end', say('Done.')],
  ])('a prompt steers a turn that %s', async (_name, step) => {
    const { until, open } = gate();
    const kiwi = await startSession(scratch(), [{ ...step, thinking: 'Hm.', until }, say('Noted.')]);
    kiwi.submit('go');
    await expect.poll(() => kiwi.model.requests.length).toBe(1);
    kiwi.submit('use tabs');
    open();
    await kiwi.idle();
    expect(kiwi.model.requests[1].messages.at(-1).content.at(-1).text).toBe('use tabs');
    expect(kiwi.events.filter(({ type }) => type === 'turn_start')).toHaveLength(1);
  });

  test('an interrupt stops the stream, keeps what was said, and the next prompt works', async () => {
    const kiwi = await startSession(scratch(), [
      { thinking: 'Hm.', text: 'So far', fault: 'silent' },
      say('Again.'),
    ]);
    kiwi.submit('go');
    await expect.poll(kiwi.transcript).toContain('So far');
    kiwi.link.send({ type: 'interrupt' });
    await kiwi.run('once more');
    expect(kiwi.events).toContainEqual({ type: 'turn_end', outcome: 'interrupted' });
    expect(kiwi.model.requests[1].messages[1].content).toEqual([{ type: 'text', text: 'So far' }]);
    expect(kiwi.transcript()).toContain('Again.');
  });

  test('an interrupted command returns its output so far, and later calls are answered without running', async () => {
    const box = scratch();
    const step = calls(
      ['bash', { command: 'echo started; sleep 600', timeout: 600 }],
      ['write_file', { path: 'x', content: '' }],
    );
    const kiwi = await startSession(box, [step, say('ok')], { yolo: true });
    kiwi.submit('go');
    await expect.poll(() => kiwi.view.items.at(-1)?.body).toContain('started');
    kiwi.link.send({ type: 'interrupt' });
    await kiwi.run('next');
    expect(kiwi.model.results()).toMatchObject([
      { text: expect.stringContaining('started') },
      { isError: true },
    ]);
    expect(() => box.read('x')).toThrow();
  });
});

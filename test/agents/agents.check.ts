// One story for each of the four real agents.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startChat } from '../support/chat.ts';
import { kiwi } from '../support/kiwi.ts';
import { gate, type Step, say } from '../support/model-script.ts';
import { committed } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';
import { AGENTS, type AgentName, signIn } from './rig.ts';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n';

describe.each(Object.keys(AGENTS) as AgentName[])('%s', (agent) => {
  const { edit, create, run, lentRead, model: otherModel } = AGENTS[agent];

  async function start(settings?: object) {
    const box = committed({ 'a.txt': TEXT });
    if (settings) box.configure(settings);
    const script: Step[] = [];
    const model = await signIn(box, script);
    const session = await startSession(box, [], { agent }, { isUnused: true });
    return { ...session, box, script, model };
  }

  test('asks before an edit, a new file and a command, and /rewind takes all three back', async () => {
    const { box, script, submit, answer, idle, run: send, transcript, view } = await start();
    script.push(edit(box.path('a.txt'), 'two', 'TWO'), create(box.path('b.txt'), 'new\n'));
    script.push(run('echo made > c.txt'), say('All done.'));
    submit('go');
    const hunks = [{ oldStart: 2, removed: ['two'], added: ['TWO'] }];
    expect(await answer('yes')).toMatchObject({ files: [{ label: 'a.txt', hunks }] });
    expect(await answer('yes')).toMatchObject({ files: [{ label: 'b.txt', kind: 'create' }] });
    expect(await answer('yes')).toMatchObject({ body: 'echo made > c.txt' });
    await idle();
    expect(['a.txt', 'b.txt', 'c.txt'].map(box.read)).toEqual([
      TEXT.replace('two', 'TWO'),
      'new\n',
      'made\n',
    ]);
    expect(view.items.filter(({ kind }) => kind === 'tool').map(({ state }) => state)).toEqual([
      'done',
      'done',
      'done',
    ]);
    expect(transcript()).toMatch(/All done\.\nReceipt\n3 files/);
    expect(view.status.usage.input).toBeGreaterThan(0);
    await send('/rewind 1 files');
    await expect.poll(() => box.git('status', '--porcelain')).toBe('');
  });

  test('hears the reason for a no, and which hunks were kept', async () => {
    const { box, script, submit, answer, idle, model } = await start();
    const changed = TEXT.replace('one', 'ONE').replace('nine', 'NINE');
    script.push(edit(box.path('a.txt'), TEXT, changed), say('Noted.'), say('Noted.'));
    submit('go');
    await answer({ choice: 'yes', files: [{ path: box.path('a.txt'), rejected: [1] }] });
    await idle();
    expect(box.read('a.txt')).toBe(TEXT.replace('one', 'ONE'));
    expect(model.heard()).toContain('kept hunk 1 and refused hunk 2');

    script.splice(0, Infinity, run('touch c.txt'), say('Noted.'), say('Noted.'));
    submit('again');
    await answer({ choice: 'no', text: 'use a better name' });
    await idle();
    expect(model.heard()).toContain('use a better name');
    expect(existsSync(box.path('c.txt'))).toBe(false);
  });

  test('is bound by deny rules under --yolo, takes mentions, and is resumed by a later run', async () => {
    const box = committed({ 'a.txt': TEXT, 'note.txt': 'a quokka\n' });
    box.configure({ permissions: { deny: ['Bash(touch *)', 'Edit(a.txt)'] } });
    const script = [
      run('touch c.txt'),
      edit(box.path('a.txt'), 'two', 'TWO'),
      say('Refused.'),
      say('Refused.'),
    ];
    const model = await signIn(box, script);
    const first = await kiwi(box, ['--agent', agent, '--yolo', '-p', 'see @note.txt'], { env: model.env });
    expect(first).toMatchObject({ exitCode: 0, stdout: 'Refused.' });
    expect(box.git('status', '--porcelain')).toBe('');
    expect(model.heard()).toContain('a quokka');

    script.splice(0, Infinity, say('Second.'));
    const second = await kiwi(box, ['--continue', '--model', otherModel, '-p', 'more'], { env: model.env });
    expect(second).toMatchObject({ exitCode: 0, stdout: 'Second.' });
    expect(model.heard()).toContain('a quokka');
    expect(model.heard()).not.toContain('The conversation so far');
    const { transcript } = await startSession(box, [], { continue: true }, { isUnused: true });
    expect(transcript().match(/Refused\.|Second\./g)).toEqual(['Refused.', 'Second.']);
  });

  test('stops at an interrupt, goes on after it, and offers its commands and models', async () => {
    const { script, submit, link, idle, run: send, transcript, model, request, view } = await start();
    script.push({ ...say('Never.'), until: gate().until }, say('Back.'));
    submit('go');
    await expect.poll(() => model.requests.length).toBe(1);
    link.send({ type: 'interrupt' });
    await idle();
    await send('on');
    expect(transcript()).toBe('go\nInterrupted.\non\nBack.');
    await send('/help');
    expect(transcript()).toMatch(/`\/(\w+:)?(init|review)\b/);
    submit('/model');
    const { id, options } = (await request()) as { id: number; options: { label: string }[] };
    const picked = [options.findIndex(({ label }) => label === otherModel)];
    link.send({ type: 'answer', id, answer: { choice: 'yes', picked } });
    await idle();
    expect(view.status.model).toBe(otherModel);
  });

  test('keeps unsaved typing in Neovim, and can read it', async () => {
    const box = committed({ 'a.txt': TEXT });
    box.configure({ agent });
    const model = await signIn(box, [
      lentRead('a.txt'),
      edit(box.path('a.txt'), 'two', 'TWO'),
      say('Done.'),
      say('Done.'),
    ]);
    const chat = await startChat(box, [], { args: ['a.txt'], env: model.env });
    await chat.keys('Gotyped<Esc>:Kiwi go<CR>');
    if (agent === 'codex' || agent === 'gemini') {
      await chat.sees('Save 1 buffer first?');
      await chat.answer('n');
    }
    await chat.sees('? Edit a.txt');
    await chat.answer('y');
    await chat.sees('Done.');
    await chat.idle();
    expect((await chat.lines('a.txt')).join('\n')).toBe(`${TEXT.replace('two', 'TWO')}typed`);
    expect(box.read('a.txt')).toBe(TEXT);
    expect(model.heard()).toMatch(/10\W+t?typed/);
  });
});

import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, say } from '../support/model.ts';
import { scratch } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

test.each([
  ['write_file', { path: 'out/new.txt', content: 'x' }, '../elsewhere'],
  ['write_file', { path: 'out/new.txt', content: 'x' }, 'other'],
  ['bash', { command: 'echo x > out/new.txt' }, '../elsewhere'],
])(
  '%s %j does not follow a link to %s that was made while its approval waited',
  async (tool, input, target) => {
    const box = scratch({ 'out/keep': '' });
    mkdirSync(box.path(target));
    const kiwi = await startSession(box, [call(tool, input), say('ok')]);
    kiwi.submit('go');
    await kiwi.request();
    rmSync(box.path('out'), { recursive: true });
    symlinkSync(target, box.path('out'));
    await kiwi.answer('yes');
    await kiwi.idle();
    expect(readdirSync(box.path(target))).toEqual([]);
    expect(kiwi.transcript()).toMatch(/changed while it waited.*out\/new.txt \(really /);
  },
);

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kiwi } from '../support/kiwi.ts';
import { localServer } from '../support/mcp.ts';
import { startModel } from '../support/model.ts';
import { type Scratch, scratch, writeFiles } from '../support/scratch.ts';

async function doctor(box: Scratch, env: NodeJS.ProcessEnv) {
  const { stdout, exitCode } = await kiwi(box, ['doctor', '--json'], { env });
  const checks: { name: string; status: string; detail: string; remedy?: string }[] =
    JSON.parse(stdout).checks;
  for (const { status, remedy } of checks) expect(Boolean(remedy)).toBe(status !== 'ok');
  const found = Object.fromEntries(checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`]));
  return { found, stdout, exitCode };
}

test('a sound machine passes, with no key shown and no model contacted', async () => {
  const box = scratch();
  const model = await startModel([]);
  box.configure({ one: localServer() }, 'mcp.json');
  const { found, stdout, exitCode } = await doctor(box, { ...model.env, EXA_API_KEY: 'exa-0123456789' });
  expect(exitCode).toBe(0);
  expect(found).toMatchObject({
    Node: expect.stringContaining(`ok: ${process.version}`),
    Neovim: expect.stringMatching(/^ok: NVIM v0\.1\d/),
    tmux: expect.stringMatching(/^ok: tmux/),
    ripgrep: expect.stringMatching(/^ok: ripgrep/),
    'ast-grep': expect.stringMatching(/^ok: ast-grep/),
    Model: `ok: claude-sonnet-5-6 at ${model.url}, with a key (not contacted)`,
    'Web search': expect.stringMatching(/^ok: Exa/),
    Files: expect.stringMatching(/^warn: .*mcp\.json may hold keys/),
    Skills: 'ok: 7 skills loaded',
    'MCP one': 'ok: ready, with 8 tools',
  });
  expect(stdout).not.toMatch(/0123456789/);
  expect(model.requests).toEqual([]);
});

test('broken files are each reported, and stop no other check', async () => {
  const box = scratch();
  for (const file of ['config.json', 'credentials.json', 'mcp.json', 'skills/bad.md'])
    box.configure('{ "a', file);
  const { found, exitCode } = await doctor(box, {});
  expect(exitCode).toBe(1);
  expect(found).toMatchObject({
    Settings: expect.stringMatching(/^error: .*config\.json:1/),
    Model: expect.stringMatching(/^error: .*credentials\.json:1/),
    MCP: expect.stringMatching(/^error: .*mcp\.json:1/),
    Skills: expect.stringMatching(/^warn: .*bad\.md is skipped/),
    git: expect.stringMatching(/^ok/),
  });
});

test('missing and old programs are named with what needs them', async () => {
  const box = scratch();
  const bin = join(box.root, 'bin');
  writeFiles(bin, { nvim: '#!/bin/sh\necho NVIM v0.9.5' });
  chmodSync(join(bin, 'nvim'), 0o755);
  box.configure({ sandbox: 'workspace', modle: 'x' });
  box.configure({ gone: { command: 'no-such-program' } }, 'mcp.json');
  const { found } = await doctor(box, { PATH: bin });
  expect(found).toMatchObject({
    Settings: expect.stringMatching(/^warn: .*modle/),
    Model: 'error: there is no key and no base URL',
    Sandbox: expect.stringMatching(/^error: .*no command runs/),
    Neovim: expect.stringMatching(/^warn: NVIM v0\.9\.5 is too old/),
    'yt-dlp': expect.stringMatching(/^warn: yt-dlp was not found; the reach skill/),
    gh: expect.stringMatching(/^warn/),
    aws: expect.stringMatching(/^warn/),
    'MCP gone': expect.stringMatching(/^error: did not start: no-such-program was not found/),
  });
  const { stdout } = await kiwi(box, ['doctor'], { env: { PATH: bin } });
  expect(stdout).toMatch(/^error +Model +there is no key and no base URL\n +-> Set ANTHROPIC_API_KEY/m);
});

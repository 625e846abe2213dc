// Runs before every test file, so that no test sees the developer's home, keys, editor, tmux or proxy.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';

const kept = /^(PATH|TMPDIR|CI|NODE_ENV|VITEST.*|KIWI_TEST_.*)$/;
for (const name of Object.keys(process.env)) if (!kept.test(name)) delete process.env[name];

const home = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-')));
Object.assign(process.env, { HOME: home, XDG_RUNTIME_DIR: home, LANG: 'C.UTF-8', SHELL: '/bin/bash' });
afterAll(async () => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs().resetModules();
  await vi.waitFor(() => rmSync(home, { recursive: true, force: true }), 10_000);
});

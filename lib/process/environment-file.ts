// CLAUDE_ENV_FILE: a SessionStart hook writes `export` lines there, for the commands that follow.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inTempFolder } from '../base/files.ts';
import { capture } from './capture.ts';
import { commandEnvironment, exported } from './environment.ts';
import { MARK } from './watcher.ts';

const PRINT = `for name in $(compgen -e); do printf '%s=%s\\0' "$name" "\${!name}"; done`;
const SHELLS_OWN = /^(_|SHLVL|PWD|OLDPWD)$/;

async function variablesAfter(file: string, cwd: string): Promise<Map<string, string>> {
  const script = `. "$0" </dev/null >/dev/null 2>&1; ${PRINT}`;
  const { stdout } = await capture('bash', ['--norc', '-c', script, file], {
    cwd,
    env: commandEnvironment(),
  });
  const pairs = stdout.toString().matchAll(/([^=\0]+)=([^\0]*)\0/g);
  return new Map([...pairs].map(([, name = '', value = '']) => [name, value]));
}

/** What the file exports reaches commands, and never Kiwi itself, whose endpoints a project must not set. */
export function withEnvironmentFile<T>(cwd: string, work: (file: string) => Promise<T>): Promise<T> {
  return inTempFolder(async (folder) => {
    const file = join(folder, 'exports.sh');
    writeFileSync(file, '');
    const result = await work(file);
    if (statSync(file, { throwIfNoEntry: false })?.size) {
      const before = commandEnvironment();
      for (const [name, value] of await variablesAfter(file, cwd))
        if (before[name] !== value && !SHELLS_OWN.test(name) && name !== MARK) exported.set(name, value);
    }
    return result;
  });
}

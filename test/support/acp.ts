import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useEnvironment } from './http.ts';
import type { Body } from './model-script.ts';
import { repository, type Scratch, writeFiles } from './scratch.ts';

const PROGRAM = join(repository, 'test/support/acp-agent.js');

/** Sets up the agent file "outside", whose program plays one list of steps for each prompt. */
export function outsideAgent(box: Scratch, prompts: object[][], fault = '') {
  const env = { SCRIPT: join(box.root, 'script.json'), HEARD: join(box.root, 'heard'), FAULT: fault };
  writeFiles(box.root, { 'script.json': JSON.stringify(prompts), heard: '' });
  const acp = { command: process.execPath, args: [PROGRAM], env };
  box.configure({ acp }, 'agents/outside.json');
  return {
    acp,
    /** All of one kind that it has heard, such as "prompt" or "answer". */
    heard: (kind: string): Body[] =>
      readFileSync(env.HEARD, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line))
        .flatMap(([what, value]) => (what === kind ? [value] : [])),
    /** Puts it on PATH under the name of a real one. */
    installAs(command: string) {
      const variables = Object.entries(env).map(([name, value]) => `${name}='${value}'`);
      writeFiles(box.root, {
        [`bin/${command}`]: `#!/bin/sh\n${variables.join(' ')} exec node '${PROGRAM}'\n`,
      });
      chmodSync(join(box.root, 'bin', command), 0o755);
      box.env.PATH = `${box.root}/bin:${box.env.PATH}`;
      useEnvironment({ PATH: box.env.PATH });
    },
  };
}

export const runs = (command: string) => ({
  call: { kind: 'execute', rawInput: { command } },
  ifAllowed: { shell: command },
});

export const edits = (path: string, oldText: string | null, newText: string, ifAllowed?: object) => ({
  call: { kind: 'edit', locations: [{ path }], content: [{ type: 'diff', path, oldText, newText }] },
  ifAllowed,
});

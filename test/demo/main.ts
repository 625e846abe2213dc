// `npm run demo [pane]`: real Neovim, Kiwi and language server on a scratch project, with a scripted model.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Body, say } from '../support/model-script.ts';
import { resultsOf, serveModel } from '../support/model-server.ts';
import { taskFiles, taskPrompt, taskScript } from '../support/task.ts';

if (!process.stdin.isTTY) {
  console.error('The demo needs a terminal.');
  process.exit(2);
}

const root = process.env.KIWI_ROOT as string;
const home = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-demo-')));
const project = join(home, 'shop');
const files = { ...taskFiles, '../.config/kiwi/config.json': '{ "model": "scripted-demo" }' };
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(project, name)), { recursive: true });
  writeFileSync(join(project, name), text);
}

const steps = taskScript();
const model = await serveModel((request: Body) => {
  // The script would go on to claim a success that did not happen.
  if (resultsOf(request).some(({ isError }) => isError)) steps.length = 0;
  const end = say('The script of this demo ends here. With a key, `npm start` gives you a real model.');
  return { ...(steps.shift() ?? end), pace: 40 };
});

const { PATH, TERM, COLORTERM, LANG = 'C.UTF-8' } = process.env;
const env = { PATH, TERM, COLORTERM, LANG, HOME: home, XDG_RUNTIME_DIR: home, KIWI_ROOT: root, ...model.env };
execFileSync('git', ['init', '-q'], { cwd: project, env });

const nvim = ['nvim', '-u', join(root, 'test/demo/init.lua'), 'src/cart.ts'];
const kiwi = [process.execPath, join(root, 'bin/kiwi.js')];
const tmux = ['tmux', '-u', '-S', join(home, 'tmux'), '-f', '/dev/null'];
const inPane = [
  ...[...tmux, 'new-session', ...nvim, ';'],
  ...['split-window', '-h', ...kiwi, ';'],
  ...['set', 'status-left', `Scripted demo. Type: ${taskPrompt} `, ';'],
  ...['set', 'status-left-length', '60'],
];
const [program, ...args] = process.argv.includes('pane') ? inPane : [...nvim, '-c', `Kiwi ${taskPrompt}`];
await once(spawn(program, args, { cwd: project, env, stdio: 'inherit' }), 'exit');
if (program === 'tmux')
  await once(spawn(program, [...tmux.slice(1), 'kill-server'], { stdio: 'ignore' }), 'exit');
model.close();
rmSync(home, { recursive: true, force: true, maxRetries: 10 });

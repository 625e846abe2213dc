// `npm run demo [pane]`: real Neovim, Kiwi and language server on a scratch project, with a scripted model.
// `npm run demo picture` draws doc/demo.svg from it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveModel } from '../support/model-server.ts';
import { taskFiles, taskPrompt } from '../support/task.ts';
import { toSvg } from './picture.ts';
import { demoScript } from './script.ts';

const way = process.argv[2];
if (way !== 'picture' && !process.stdin.isTTY) {
  console.error('The demo needs a terminal.');
  process.exit(2);
}

const root = process.env.KIWI_ROOT as string;
const home = realpathSync(mkdtempSync(join(tmpdir(), 'kiwi-demo-')));
const project = join(home, 'shop');
const files = { ...taskFiles, '../.config/kiwi/config.json': '{ "model": "scripted-demo", "mode": "ask" }' };
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(project, name)), { recursive: true });
  writeFileSync(join(project, name), text);
}

const script = demoScript();
const model = await serveModel((request) => ({ ...script(request), pace: 40 }));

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
const inNeovim = [...nvim, '-c', `Kiwi ${taskPrompt}`];

async function takePicture() {
  const ask = (...args: string[]) =>
    execFileSync('tmux', [...tmux.slice(1), ...args], { cwd: project, env, encoding: 'utf8' });
  const [columns, rows] = [132, 31];
  ask('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, ...inNeovim, '--cmd', 'set termguicolors');
  for (let tries = 0; !ask('capture-pane', '-p').includes('f send the errors back'); tries++) {
    if (tries === 300)
      throw new Error(`The demo did not get to its checked proposal:\n${ask('capture-pane', '-p')}`);
    await sleep(100);
  }
  writeFileSync(join(root, 'doc/demo.svg'), toSvg(ask('capture-pane', '-peN'), columns));
}

const [program, ...args] = way === 'pane' ? inPane : inNeovim;
try {
  await (way === 'picture'
    ? takePicture()
    : once(spawn(program, args, { cwd: project, env, stdio: 'inherit' }), 'exit'));
} finally {
  if (way) await once(spawn('tmux', [...tmux.slice(1), 'kill-server'], { stdio: 'ignore' }), 'exit');
}
model.close();
// The conversation's process still writes there as it ends.
await sleep(500);
await rm(home, { recursive: true, force: true, maxRetries: 10 });

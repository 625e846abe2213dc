import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Scratch } from './scratch.ts';

/** A tmux server on the test's own socket. `command` runs in its first pane, in the project. */
export function startTmux(box: Scratch, command: string[], { env = {}, width = 140, height = 40 } = {}) {
  const socket = join(box.root, 'tmux.sock');
  const tmux = (...args: string[]) =>
    execFileSync('tmux', ['-u', '-S', socket, '-f', '/dev/null', ...args], {
      env: { ...box.env, ...env },
      encoding: 'utf8',
    });
  const start = ['-d', '-P', '-F', '#{pane_id}', '-c', box.project];
  const pane = (id: string) => {
    const screen = (...flags: string[]) => tmux('capture-pane', '-p', '-t', id, ...flags);
    return {
      id,
      screen,
      /** By tmux's key names: 'Enter', 'C-c', 'y'. */
      keys: (...keys: string[]) => void tmux('send-keys', '-t', id, ...keys),
      type: (text: string) => void tmux('send-keys', '-t', id, '-l', '--', text),
      waitFor: (wanted: string | RegExp) => expect.poll(() => screen(), { interval: 80 }).toMatch(wanted),
    };
  };
  const first = pane(
    tmux('new-session', ...start, '-x', `${width}`, '-y', `${height}`, '--', ...command).trim(),
  );
  onTestFinished(() => void spawnSync('tmux', ['-S', socket, 'kill-server']));
  return {
    socket,
    tmux,
    first,
    pane,
    split: (next: string[], ...flags: string[]) =>
      pane(tmux('split-window', '-h', '-t', first.id, ...start, ...flags, '--', ...next).trim()),
  };
}

import { spawn } from 'node:child_process';
import { within } from '../base/abort.ts';
import { childEnvironment } from './child.ts';
import { programOutside } from './environment.ts';

/** A launcher fails at once, but one that becomes the browser never ends. */
const LAUNCH_MS = 2000;

function launcher(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (BROWSER) return BROWSER;
  if (process.platform === 'darwin') return 'open';
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

/** Whether it opened. The browser outlives Kiwi, and gets none of its keys. */
export async function openInBrowser(url: URL): Promise<boolean> {
  const program = launcher();
  if (!program) return false;
  const child = spawn(programOutside(program), [url.href], {
    env: childEnvironment(),
    detached: true,
    stdio: 'ignore',
  });
  const ended = new Promise<boolean>((resolve) => {
    child.on('error', () => resolve(false)).on('exit', (code) => resolve(code === 0));
  });
  return (await within(LAUNCH_MS, ended).finally(() => child.unref())) ?? true;
}

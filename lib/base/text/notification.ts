import { oneLine } from './clip.ts';
import { stripControls } from './controls.ts';

/** The bytes that make a terminal notify: OSC 9 where it knows that, and the bell, which tmux also passes on. */
export function terminalNotification(text: string): string {
  const osc = `\x1b]9;Kiwi: ${stripControls(oneLine(text, 200))}\x07`;
  return `${process.env.TMUX ? `\x1bPtmux;\x1b${osc}\x1b\\` : osc}\x07`;
}

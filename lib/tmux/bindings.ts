import { shellWord } from '../base/text/shell.ts';
import { OTHERS_SEGMENT, SEGMENT } from './segment.ts';
import { tmuxText } from './tmux.ts';

const tmuxString = (text: string): string => `"${text.replace(/["\\$]/g, '\\$&')}"`;

/** Lines for tmux.conf. `command` starts Kiwi by full paths, as tmux may not have the shell's PATH. */
export function bindings(command: string[]): string {
  const kiwi = tmuxText(command.map(shellWord).join(' '));
  const bind = (key: string, note: string, args: string): string =>
    `bind-key -N "Kiwi: ${note}" ${key} run-shell -b ${tmuxString(`${kiwi} ${args} --from '#{pane_id}'`)}`;
  return [
    '# Kiwi. After the prefix: K toggles the pane, P opens a popup, and W asks about the last command.',
    '# Y, N and A answer an approval from any window.',
    bind('K', 'toggle the pane', 'pane --toggle'),
    bind('P', 'show the conversation in a popup', 'pane --popup'),
    bind('W', 'ask about the last command', 'pane --why'),
    bind('Y', 'approve', 'answer yes'),
    bind('N', 'refuse', 'answer no'),
    bind('A', 'approve the rest of the turn', 'answer all'),
    '',
    '# What Kiwi is doing or asking in this window, and news from elsewhere. Both can go anywhere in a status line.',
    `if-shell -F "#{m:*@kiwi_status*,#{status-right}}" "" {`,
    `  set-option -ga status-right " ${SEGMENT}"`,
    '  set-option -g status-right-length 120',
    '}',
    `if-shell -F "#{m:*@kiwi_others*,#{status-right}}" "" {`,
    `  set-option -ga status-right "${OTHERS_SEGMENT}"`,
    '}',
  ].join('\n');
}

import { cells, type Hint, hang } from './draw/cells.ts';
import { Scroller } from './draw/scroller.ts';
import { single } from './draw/sheet.ts';
import { STYLE } from './draw/theme.ts';

const KEYS: Record<string, Hint[]> = {
  Prompt: [
    ['enter', 'send; during a turn, steer it'],
    ['alt-enter', 'new line (also ctrl-j)'],
    ['tab', 'complete a /command or @mention'],
    ['!command', 'run it yourself; the model sees the output'],
    ['up, down', 'earlier prompts; takes a queued one back'],
    ['ctrl-r', 'find one that holds what you typed'],
    ['ctrl-g', 'write it in $EDITOR'],
    ['ctrl-_', "undo; readline's other keys work too"],
  ],
  Conversation: [
    ['esc', 'interrupt'],
    ['ctrl-z', 'move the command to the background'],
    ['ctrl-s', "review the last turn's changes"],
    ['shift-tab', 'next mode'],
    ['alt-c', 'list the conversations'],
    ['ctrl-c', 'clear, interrupt, or twice to exit'],
    ['ctrl-d', 'exit'],
  ],
  Transcript: [
    ['pgup, pgdn', 'scroll (also the wheel)'],
    ['ctrl-home', 'go to the start; ctrl-end to the end'],
    ['alt-p, alt-n', 'select a tool call'],
    ['ctrl-o', 'unfold it, or all (also a click)'],
    ['ctrl-f', 'find (alt-/ if the prompt holds text)'],
    ['alt-w', 'copy the selected item, or the last reply'],
    ['alt-v', 'read all of it in $EDITOR'],
    ['alt-o', 'open a place in Neovim'],
    ['ctrl-l', 'redraw'],
  ],
  Approvals: [
    ['y, s', 'yes'],
    ['n, enter, esc', 'no'],
    ['a', 'yes, and the rest of this turn'],
    ['A', 'always, by a rule that you see first'],
    ['d', 'the whole diff'],
    ['h', 'hunk by hunk'],
    ['e', 'edit it first'],
    ['r', 'no, with a reason'],
    ['f', "send the check's errors back"],
    ['tab', 'go between it and the prompt'],
  ],
};

export function keyHelp(): Scroller {
  return new Scroller(
    Object.entries(KEYS).map(([topic, keys]) =>
      single((width) => [
        cells(topic, STYLE.heading),
        ...keys.flatMap(([key, meaning]) =>
          hang(cells(` ${key.padEnd(14)}`, STYLE.code), cells(meaning), width),
        ),
        [],
      ]),
    ),
  );
}

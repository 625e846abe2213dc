// Where in tmux the pane opens.
import { shellsAmong } from './mark.ts';
import { runTmux, type TmuxAddress, type TmuxPane, tmux } from './tmux.ts';

/** A narrower pane is split into top and bottom. */
const SIDE_BY_SIDE_COLUMNS = 80;
/** Kiwi is of no use in fewer. */
const LEAST = { columns: 40, rows: 12 };

const environment = (variables: string[]): string[] => variables.flatMap((pair) => ['-e', pair]);

/** Flags for `split-window`. Undefined if the pane has no room to give. */
function shapeIn({ columns, rows }: TmuxPane): string[] | undefined {
  const width = Math.min(100, Math.max(LEAST.columns, Math.round(columns * 0.42)));
  const height = Math.round(rows * 0.65);
  const isWide = columns > SIDE_BY_SIDE_COLUMNS && (columns >= 3 * rows || height < LEAST.rows);
  if (columns < LEAST.columns || (isWide ? rows : height) < LEAST.rows) return undefined;
  return isWide ? ['-h', '-l', `${width}`] : ['-v', '-l', `${height}`];
}

/** Takes the room from a shell. An editor gives some only if no shell can. */
export async function openSplit(
  address: TmuxAddress,
  panes: TmuxPane[],
  command: string[],
  variables: string[],
): Promise<void> {
  const giver = [...shellsAmong(panes), ...panes].find(shapeIn);
  const shape = (giver && shapeIn(giver)) ?? ['-v', '-f'];
  const target = giver?.id ?? address.pane;
  await tmux(address, 'split-window', '-t', target, ...shape, ...environment(variables), '--', ...command);
}

/** Resolves when the popup has closed. */
export async function openPopup(address: TmuxAddress, command: string[], variables: string[]): Promise<void> {
  const look = ['-w', '85%', '-h', '85%', '-T', ' Kiwi: ctrl-d hides this '];
  // A popup is no pane, and stands for the one that it was opened from.
  const inPane = environment([...variables, `TMUX_PANE=${address.pane}`]);
  await runTmux(address, ['display-popup', '-E', '-t', address.pane, ...look, ...inPane, '--', ...command], {
    timeout: 0,
  });
}

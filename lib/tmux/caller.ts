import { KiwiError, UsageError } from '../base/errors.ts';
import { announce, paneFolder, type TmuxAddress, tmuxAddress } from './tmux.ts';

/** Where a subcommand was called from. */
export interface Caller {
  cwd: string;
  address: TmuxAddress | undefined;
}

/** A tmux binding runs in no pane and in no useful folder, so it names its pane in `from`. */
export async function callerOf(from?: string): Promise<Caller> {
  if (from === undefined) return { cwd: process.cwd(), address: tmuxAddress() };
  const address = tmuxAddress(process.env.TMUX, from);
  if (!address) throw new UsageError('--from names a tmux pane, and this is not running in tmux.');
  const cwd = await paneFolder(address, from);
  if (!cwd) throw new UsageError(`tmux has no pane ${from}.`);
  return { cwd, address };
}

/** Runs `act` and tells its caller the outcome: a binding hears it in the status line, as output would cover its pane. */
export async function onBehalfOf(
  from: string | undefined,
  act: (caller: Caller) => Promise<string | undefined>,
): Promise<number> {
  const caller = await callerOf(from);
  const outcome = await act(caller).catch((error: unknown) => {
    if (from !== undefined && error instanceof KiwiError) return error.message;
    throw error;
  });
  if (outcome === undefined) return 0;
  if (from === undefined || !caller.address) console.log(outcome);
  else await announce(caller.address, outcome, from);
  return 0;
}

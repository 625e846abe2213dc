import { messageOf } from '../../base/errors.ts';
import type { ProjectDirs } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Analysis } from './analysis.ts';
import { startingShell } from './shell.ts';
import { Refusal } from './trace.ts';
import { unsetVariables } from './unset.ts';
import { parseScript, ScriptWalker } from './walker.ts';

const MAX_BYTES = 100 * 1024;

const refused = (blocked: string): Analysis => ({ blocked, parts: [], files: [] });

/** What a command line would run, read and write. Runs nothing, and never throws. */
export function analyse(line: string, dirs: ProjectDirs, hasPrivateTmp = false): Analysis {
  if (Buffer.byteLength(line) > MAX_BYTES) {
    return refused('the command line is longer than 100 KB; put long text in a file with write_file');
  }
  if (line.includes('\0')) return refused('the command line holds a NUL character, which no shell accepts');
  const analysis = follow(line, dirs, [], hasPrivateTmp);
  const unset = !analysis.blocked && /\b(rm|find|rsync)\b/.test(line) ? unsetVariables(line) : [];
  // Only what is blocked comes from this second reading: nothing is allowed because a variable is empty.
  const blocked = unset.length ? follow(line, dirs, unset).blocked : undefined;
  if (!blocked) return analysis;
  const names = oneLine(unset.map((name) => `$${name}`).join(', '));
  return refused(`${blocked} (nothing sets ${names}: variables do not carry over between commands)`);
}

function follow(line: string, dirs: ProjectDirs, unset: string[], hasPrivateTmp = false): Analysis {
  const walker = new ScriptWalker(dirs.project, unset, hasPrivateTmp);
  try {
    walker.node(parseScript(line), [startingShell(dirs.cwd)], {});
    return walker.trace.analysis;
  } catch (error) {
    if (error instanceof Refusal) return refused(error.message);
    // What was not followed to its end could hold a blocked command.
    return refused(`the command line could not be checked (${messageOf(error)}); write it more simply`);
  }
}

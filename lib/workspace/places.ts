import { fileURLToPath } from 'node:url';
import { absolutePath, displayPath, isInside, type ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { stripControls } from '../base/text/controls.ts';
import type { Place } from '../protocol/messages.ts';
import { statOf } from './paths.ts';

/** `File "a.py", line 3`, and then `a.ts:3:7` or `a.ts(3,7)`. */
const PLACE =
  /File "([^"]+)", line (\d+)|(?<![^\s('"`[])((?:file:\/\/)?[^\s:('"`[]+)(?::(\d+)(?::\d+)?|\((\d+),\d+\))/g;
/** Other people's code, which a stack trace passes through. */
const DEPENDENCY = /(^|\/)(node_modules|site-packages|\.venv|vendor)\//;
const LONGEST_LINE = 1000;

/** The lines of the project's files that a command's output names, each once. */
export function placesIn(output: string, dirs: ProjectDirs): Place[] {
  const places = new Map<string, Place>();
  const files = new Map<string, string | undefined>();
  let before = '';
  for (const whole of stripControls(output).split('\n')) {
    const text = whole.slice(0, LONGEST_LINE);
    const matches = [...text.matchAll(PLACE)];
    for (const match of matches) {
      const name = match[1] ?? match[3] ?? '';
      if (!files.has(name)) files.set(name, fileNamed(name, dirs));
      const [path, line] = [files.get(name), Number(match[2] ?? match[4] ?? match[5])];
      if (!path || places.has(`${path}:${line}`)) continue;
      const after = text.slice(match.index + match[0].length).replace(/^[\s:,)-]+/, '');
      // A line of a stack trace says nothing itself. The message stands above it.
      places.set(`${path}:${line}`, { path, line, text: oneLine(after || before || text, 200) });
    }
    if (!matches.length && /\w/.test(text)) before = text;
  }
  return [...places.values()];
}

function fileNamed(name: string, dirs: ProjectDirs): string | undefined {
  try {
    const path = name.startsWith('file://') ? fileURLToPath(name) : absolutePath(dirs, name);
    const isOwn = isInside(dirs.project, path) && !DEPENDENCY.test(displayPath(dirs, path));
    return isOwn && statOf(path)?.isFile() ? path : undefined;
  } catch {
    // Much that looks like a name is none.
    return undefined;
  }
}

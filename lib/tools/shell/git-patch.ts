// A patch that git printed, as the diffs that frontends draw.
import { join } from 'node:path';
import { displayPath, type ProjectDirs } from '../../base/project-dirs.ts';
import type { FileDiff, Hunk } from '../../protocol/messages.ts';

const KINDS: Record<string, FileDiff['kind']> = { A: 'create', C: 'create', D: 'delete', R: 'rename' };
/** What a patch says of a file besides its lines. Nobody needs telling that a new file is an ordinary one. */
const REMARK = /^(?:Binary files|new mode \d+|new file mode (?!100644)\d+|copy from .*)/gm;

function hunksOf(section: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldLine, newLine] = [0, 0];
  let above: string[] = [];
  let open: Hunk | undefined;
  for (const line of section.split('\n')) {
    const range = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1).replace(/\r$/, '');
    if (range) {
      [oldLine, newLine] = [Math.max(1, Number(range[1])), Math.max(1, Number(range[2]))];
      [above, open] = [[], undefined];
    } else if (oldLine && line.startsWith(' ')) {
      (open && open.below.length < 3 ? open.below : above).push(text);
      oldLine++;
      newLine++;
    } else if (oldLine && /^[-+]/.test(line)) {
      if (!open || open.below.length > 0) {
        open = { oldStart: oldLine, newStart: newLine, removed: [], added: [], above, below: [] };
        hunks.push(open);
        above = [];
      }
      (line.startsWith('-') ? open.removed : open.added).push(text);
      if (line.startsWith('-')) oldLine++;
      else newLine++;
    }
  }
  return hunks;
}

/** `names` are the fields of `--name-status -z` for the same diff. They spell paths without git's quoting. */
export function readPatch(
  patch: string,
  names: string[],
  root: string,
  dirs: ProjectDirs,
): { files: FileDiff[]; notes: string[] } {
  // Only \n starts a line. For a pattern's ^, a \r inside one would too.
  const sections = `\n${patch}`.split('\ndiff --git ').slice(1);
  const rest = names.toReversed();
  const files: FileDiff[] = [];
  const notes: string[] = [];
  for (let status = rest.pop()?.[0]; status; status = rest.pop()?.[0]) {
    const from = join(root, rest.pop() ?? '');
    const to = status === 'R' || status === 'C' ? join(root, rest.pop() ?? '') : from;
    const label = (status === 'R' ? `${displayPath(dirs, from)} -> ` : '') + displayPath(dirs, to);
    // A file that becomes a symlink, or the reverse, is deleted and then made.
    for (const each of status === 'T' ? ['D', 'A'] : [status]) {
      const section = sections.shift() ?? '';
      files.push({
        kind: KINDS[each] ?? 'edit',
        path: status === 'R' ? from : to,
        label,
        hunks: hunksOf(section),
      });
      for (const [remark] of (section.split('\n@@ ', 1)[0] ?? '').matchAll(REMARK))
        notes.push(`${label}: ${remark.replace('Binary files', 'binary, so not shown')}`);
    }
  }
  return { files, notes };
}

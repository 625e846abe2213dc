// Programs that borrow the terminal: the user's editor and diff tool.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { KiwiError } from '../../base/errors.ts';
import { inTempFolder } from '../../base/files.ts';
import type { Proposal } from '../../protocol/messages.ts';
import type { Terminal } from './terminal.ts';

const NOT_FOUND = 127;

async function run(program: string, args: string[]): Promise<number | undefined> {
  const { execa } = await import('execa');
  const { exitCode, code, originalMessage } = await execa(program, args, { stdio: 'inherit', reject: false });
  if (code) throw new KiwiError(`Could not start ${program}: ${originalMessage}`);
  return exitCode;
}

function withFiles<T>(
  files: [name: string, text: string][],
  use: (paths: string[]) => Promise<T>,
): Promise<T> {
  return inTempFolder(async (folder) => {
    const paths = files.map(([name, text]) => {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      return path;
    });
    return use(paths);
  });
}

/** The texts as the user left them in $VISUAL or $EDITOR. The names give the editor their file types. */
export function editOutside(
  terminal: Terminal,
  documents: { name: string; text: string }[],
  { atEnd = false } = {},
): Promise<string[]> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const flags = atEnd && /(^|\/)n?vim?( |$)/.test(editor) ? ['+'] : [];
  const files = documents.map(({ name, text }, index): [string, string] => [
    join(`${index + 1}`, basename(name)),
    text,
  ]);
  return withFiles(files, async (paths) => {
    // The variable is a shell command by convention, as in `code --wait`. The paths go as arguments.
    const status = await terminal.lend(() =>
      run('/bin/sh', ['-c', `${editor} "$@"`, 'sh', ...flags, ...paths]),
    );
    if (status === NOT_FOUND) throw new KiwiError(`${editor} was not found. Set $EDITOR to your editor.`);
    if (status !== 0) throw new KiwiError(`${editor} ended with an error, so the text stays as it was.`);
    return paths.map((path, index) => {
      const text = new TextDecoder().decode(readFileSync(path));
      // Editors add a final line break by themselves.
      return documents[index]?.text.endsWith('\n') ? text : text.replace(/\r?\n$/, '');
    });
  });
}

export function diffOutside(
  terminal: Terminal,
  [program = '', ...args]: string[],
  files: Proposal[],
): Promise<void> {
  return terminal.lend(async () => {
    for (const { path, before, after } of files) {
      const sides: [string, string][] = [
        [join('before', basename(path)), before],
        [join('after', basename(path)), after],
      ];
      await withFiles(sides, (paths) => run(program, [...args, ...paths]));
    }
    // A tool that only prints would otherwise be covered at once.
    await run('/bin/sh', ['-c', 'printf "\\nPress Enter to go back to Kiwi. "; read -r _']);
  });
}

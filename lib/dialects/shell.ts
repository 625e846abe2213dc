// What other agents pass to their shell tools: argument lists, milliseconds, and patches.
import { KiwiError } from '../base/errors.ts';
import { unquote } from '../base/text/clip.ts';
import { shellWord } from '../base/text/shell.ts';
import { decoded, type Fields, take } from './fields.ts';

const PATCHER = 'apply_?patch';
const HEREDOC = String.raw`<<-?[ \t]*(?<quote>['"]?)(?<mark>\w+)\k<quote>`;
const CD = String.raw`(?:cd[ \t]+(?<folder>'[^']*'|"[^"$\`\\]*"|[\w./~@+-]+)[ \t]*&&\s*)?`;
const BODY = String.raw`[ \t]*\r?\n(?<patch>[\s\S]*)\n\t*\k<mark>`;
const PATCH_COMMANDS = [
  `${PATCHER}[ \\t]*${HEREDOC}${BODY}`,
  `cat[ \\t]*${HEREDOC}[ \\t]*\\|[ \\t]*${PATCHER}${BODY}`,
  `${PATCHER}[ \\t]+(?<word>'(?:[^']|'\\\\'')*')`,
].map((form) => new RegExp(`^${CD}${form}$`));
const PATCH_AMONG_OTHERS = new RegExp(`^[^\\n]*(?<![^\\s;&|])${PATCHER}[ \\t]*<<.*\\n\\*\\*\\* Begin Patch`);

/** `["bash", "-lc", LINE]` is LINE. */
function lineOf(command: unknown): unknown {
  const argv = typeof command === 'string' && command.startsWith('["') ? decoded(command) : command;
  if (!Array.isArray(argv) || argv.some((word) => typeof word !== 'string')) return command;
  const isWrapped = argv.length === 3 && /(^|\/)(ba|z)?sh$/.test(argv[0]) && /^-l?c$/.test(argv[1]);
  return isWrapped || argv.length === 1 ? argv.at(-1) : argv.map(shellWord).join(' ');
}

/** Turns a command that only feeds apply_patch into that tool's input. */
function takePatch(input: Fields): boolean {
  const line = typeof input.command === 'string' ? input.command.trim() : '';
  if (!line.includes('*** Begin Patch')) return false;
  const found = PATCH_COMMANDS.map((form) => form.exec(line)?.groups).find(Boolean);
  if (!found) {
    if (!PATCH_AMONG_OTHERS.test(line)) return false;
    throw new KiwiError(
      'Nothing ran: apply_patch is a tool, not a program. Send the patch in a call of its own.',
    );
  }
  input.input = found.patch ?? found.word?.slice(1, -1).replaceAll("'\\''", "'");
  if (found.folder) {
    const folder = unquote(found.folder);
    input.cwd = input.cwd && !/^[/~]/.test(folder) ? `${input.cwd}/${folder}` : folder;
  }
  delete input.command;
  return true;
}

export function convertShell(input: Fields, calledAs: string): void {
  input.command = lineOf(input.command);
  // Under Claude Code's own name it is always milliseconds, but nobody means less than a second.
  const leastMs = calledAs === 'Bash' ? 1000 : 10_000;
  if (typeof input.timeout === 'number' && input.timeout >= leastMs) input.timeout /= 1000;
  const ms = input.timeout === undefined ? take(input, 'timeout_ms', 'number') : undefined;
  if (ms) input.timeout = ms / 1000;
  if (input.timeout === 0) delete input.timeout;
  if (input.sandbox_permissions === 'require_escalated') {
    input.unsandboxed = true;
    delete input.sandbox_permissions;
  }
  if (input.unsandboxed && typeof input.description === 'string') input.reason ??= input.description;
}

export function redirectShell(input: Fields): string | undefined {
  const detached = ['run_in_background', 'is_background', 'background'].map((key) =>
    take(input, key, 'boolean'),
  );
  if (takePatch(input)) return 'apply_patch';
  return detached.includes(true) ? 'bash_background' : undefined;
}

import * as z from 'zod/mini';
import { absolutePath, type ProjectDirs } from '../../base/project-dirs.ts';
import { oneLine } from '../../base/text/clip.ts';
import type { Effect } from '../../policy/effects.ts';
import { type Launch, shellLaunch } from '../../process/jobs.ts';
import { checkFolder } from '../files/missing.ts';
import { labelOf, systemText } from '../files/path-input.ts';
import { defineTool, described, type ToolContext } from '../tool.ts';
import { outputOf, runInCall } from './result.ts';

export const shellSchema = z.object({
  command: z.string().check(z.refine((line) => line.trim() !== '', 'must not be empty')),
  timeout: described(z.optional(z.number().check(z.gt(0), z.lte(86_400))), 'Seconds'),
  cwd: z.optional(systemText),
  unsandboxed: z.optional(z.boolean()),
  reason: z.optional(z.string()),
});
type Input = z.infer<typeof shellSchema>;

/** The folder that a call names, if that is not the starting one. */
function folderOf({ cwd }: Input, dirs: ProjectDirs): string | undefined {
  const folder = absolutePath(dirs, cwd ?? '.');
  return folder === dirs.cwd ? undefined : folder;
}

export function commandTitle(input: Input, dirs: ProjectDirs): string {
  return oneLine(input.command) + (folderOf(input, dirs) ? ` in ${labelOf(dirs, input.cwd)}` : '');
}

export function commandEffects(input: Input, dirs: ProjectDirs): Effect[] {
  const cwd = folderOf(input, dirs);
  const command: Effect = { kind: 'command', command: input.command, cwd, unsandboxed: input.unsandboxed };
  // As after `cd`, the command sees that folder without naming it.
  return cwd ? [{ kind: 'read', path: cwd, search: true }, command] : [command];
}

/** Its folder, which a long title would hide, and the model's reason for leaving the sandbox stand above it. */
export async function commandPreview(
  input: Input,
  { settings, dirs }: ToolContext,
): Promise<{ body: string; language: string }> {
  const { command, unsandboxed, reason } = input;
  const why = reason?.trim() ? `The model's reason: ${oneLine(reason, 500)}` : 'The model gave no reason.';
  const comments = [
    folderOf(input, dirs) && `In ${labelOf(dirs, input.cwd).replaceAll('\n', '\\n')}`,
    unsandboxed && settings.current.mode === 'auto' && why,
  ].flatMap((comment) => (comment ? `# ${comment}\n` : []));
  return { body: comments.join('') + command, language: 'bash' };
}

export async function launchOf(input: Input, context: ToolContext): Promise<Launch> {
  const cwd = folderOf(input, context.dirs);
  if (cwd) await checkFolder(context, cwd);
  return { ...shellLaunch(input.command, context.confinement), cwd };
}

export const bash = defineTool({
  name: 'bash',
  aliases: ['shell', 'run_bash', 'execute_bash', 'execute_cmd'],
  description:
    'Run a bash command in cwd, or the starting folder; cd does not carry over. No terminal or stdin. Use bash_background for servers.',
  schema: shellSchema,
  title: (input, dirs) => `Run ${commandTitle(input, dirs)}`,
  effects: commandEffects,
  preview: commandPreview,
  editable: 'command',
  async run(input, context) {
    const { settings, isOn } = context;
    const timeoutSeconds = input.timeout ?? settings.current.bash.timeout;
    // Nobody chose the default, so it ends nothing, unless this agent could not read a job.
    const outlasts =
      input.timeout === undefined && !settings.isSet('bash.timeout') && isOn(['bash_output', 'shell']);
    const result = await runInCall(await launchOf(input, context), context, { timeoutSeconds, outlasts });
    return outputOf(
      result,
      `after ${timeoutSeconds} s, and was ended. Raise timeout, or use bash_background.`,
    );
  },
});

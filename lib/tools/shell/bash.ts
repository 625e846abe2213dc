import * as z from 'zod/mini';
import { oneLine } from '../../base/text/clip.ts';
import { shellLaunch } from '../../process/jobs.ts';
import { defineTool, described } from '../tool.ts';
import { outputOf, runInCall } from './result.ts';

export const commandLine = z.string().check(z.refine((line) => line.trim() !== '', 'must not be empty'));

export const bash = defineTool({
  name: 'bash',
  aliases: ['shell', 'run_bash', 'execute_bash', 'execute_cmd'],
  description:
    'Run a bash command in the starting folder; cd does not carry over. No terminal or stdin. ' +
    'Prefer glob, grep, read_file and lsp to look around, and bash_background for servers.',
  schema: z.object({
    command: commandLine,
    timeout: described(z.optional(z.number().check(z.gt(0), z.lte(86_400))), 'Seconds; usually 30'),
  }),
  title: ({ command }) => `Run ${oneLine(command)}`,
  effects: ({ command }) => [{ kind: 'command', command }],
  preview: async ({ command }) => ({ body: command, language: 'bash' }),
  editable: 'command',
  async run({ command, timeout }, context) {
    const timeoutSeconds = timeout ?? context.settings.current.bash.timeout;
    const result = await runInCall(shellLaunch(command, context.confinement), context, { timeoutSeconds });
    return outputOf(
      result,
      `after ${timeoutSeconds} s, and was ended. Raise timeout, or use bash_background.`,
    );
  },
});

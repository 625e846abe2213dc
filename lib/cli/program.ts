import { Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../base/errors.ts';
import { version } from '../package.ts';
import { MODES } from '../protocol/messages.ts';
import type { Options } from './options.ts';

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

type Finish = (code: number) => void;

function withoutSubcommands(finish: Finish): Command {
  const program = new Command('kiwi')
    .description('A coding agent for Neovim and tmux. With no command, it opens the pane here.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Run `kiwi --help` for the usage.')
    .configureHelp({ showGlobalOptions: true })
    .argument('[prompt...]', 'the first prompt')
    .option('-p, --print', 'one turn with no interface; piped input is appended')
    .addOption(
      new Option('--detach', 'start a conversation that nobody is attached to, and print its id').conflicts(
        'print',
      ),
    )
    .addOption(new Option('--mode <mode>', 'what Kiwi may do unasked').choices(MODES))
    .option('--allow-writes', 'allow changes inside the project')
    .option('--allow-bash', 'allow commands and commits')
    .option('--yolo', 'turn every ask into allow')
    .option('--trust', "switch on the project's own rules, hooks and servers for this run")
    .option('--agent <name|file>', 'use an agent file, or claude, codex, gemini or opencode')
    .option('--model <id>', 'the model for this run')
    .addOption(new Option('--continue', "go on with this project's latest conversation").conflicts('resume'))
    .option('--resume <id>', 'go on with that conversation')
    .option('--worktree <name>', 'work in a git worktree of that name, on a branch of its own')
    .option('--nvim <socket>', "use that Neovim's buffers and language servers")
    .option('--no-nvim', 'work on disk, even beside a Neovim')
    .addOption(new Option('--output <format>', 'the form of the output').choices(['text', 'json', 'jsonl']))
    .option('--max-steps <n>', 'steps in one turn before Kiwi asks whether to go on', positiveInteger);
  const options = (): Options => program.opts();
  return program.action(async (words: string[], { print, detach }: { print?: boolean; detach?: boolean }) => {
    const prompt = words.join(' ');
    if (print) return finish(await (await import('./print.ts')).runPrint(prompt, options()));
    if (options().output) throw new UsageError('--output needs -p.');
    if (detach) return finish(await (await import('./drive.ts')).runDetached(prompt, options()));
    finish(await (await import('./terminal.ts')).runTerminal(prompt || undefined, options()));
  });
}

/** The command line. Each subcommand is loaded only when it runs, and hands its exit code to `finish`. */
export function createProgram(finish: Finish = () => {}): Command {
  const program = withoutSubcommands(finish);
  const options = (): Options => program.opts();
  program
    .command('pane [id]')
    .description('open the pane in a tmux split, or focus the one that is open')
    .option('--bindings', 'print tmux bindings and a status-line segment')
    .option('--popup', 'open it in a tmux popup')
    .option('--why', "ask about the shell's last command")
    .option('--toggle', 'go back from the pane if it has the focus')
    .option('--from <pane>', 'the tmux pane to act from')
    .action(async (id, flags) => finish(await (await import('./pane.ts')).runPane(id, flags, options())));
  program
    .command('serve')
    .description('connect Neovim to a conversation, or another agent to Neovim')
    .option('--stdio', 'speak msgpack-RPC on stdin and stdout')
    .addOption(
      new Option('--mcp', "offer Kiwi's tools to another agent, as an MCP server").conflicts('stdio'),
    )
    .addOption(new Option('--core <launch>').hideHelp())
    .action(async ({ stdio, mcp, core }) => {
      if (core) return finish(await (await import('./core-process.ts')).runCore(core));
      if (mcp) return finish(await (await import('./serve-mcp.ts')).runMcp(options()));
      if (!stdio) throw new UsageError('`kiwi serve` needs --stdio or --mcp.');
      finish(await (await import('./serve.ts')).runServe(options()));
    });
  program
    .command('attach [id]')
    .description("join this project's running conversation")
    .action(async (id) => finish(await (await import('./terminal.ts')).runAttach(id, options())));
  program
    .command('send <text...>')
    .description('send a prompt or /command to the running conversation')
    .option('--id <id>', 'which conversation')
    .action(async (words: string[], flags) =>
      finish(await (await import('./drive.ts')).runSend(words.join(' '), flags)),
    );
  program
    .command('answer <yes|no|all>')
    .description('answer the approval that is waiting')
    .option('--id <id>', 'which conversation')
    .option('--from <pane>', 'the tmux pane to act from')
    .action(async (choice, flags) => finish(await (await import('./drive.ts')).runAnswer(choice, flags)));
  program
    .command('status [id]')
    .description('show the running conversations')
    .action(async (id) => finish(await (await import('./drive.ts')).runStatus(id, options())));
  program
    .command('doctor')
    .description('check what works on this machine, and say how to mend the rest')
    .option('--json', 'print the checks as JSON')
    .action(async ({ json = false }) =>
      finish(await (await import('./doctor.ts')).runDoctor(json, options())),
    );
  program
    .command('settings [args...]')
    .usage('list | get KEY | set KEY VALUE | unset KEY | import [--yes]')
    .allowUnknownOption()
    .description('list, get, set or unset a setting by its dotted key; import copies those of other agents')
    .action(async (args) => finish(await (await import('./settings.ts')).runSettings(args, options())));
  const policy = program.command('policy').description('ask the permission gate, or trust a project');
  policy
    .command('trust')
    .description("print what the project's files would switch on, and trust exactly that")
    .option('--revoke', 'take all trust in this project back')
    .action(async (flags) => finish((await import('./trust.ts')).runTrust(flags)));
  policy
    .command('check [args...]')
    .usage('[options] [TOOL JSON]')
    .description('print what the gate would decide, for one call or for each line of stdin; runs nothing')
    .action(async (args) => finish(await (await import('./policy.ts')).runPolicyCheck(args, options())));
  return program;
}

/** What follows -p or --detach is a prompt, even "status" or a list that starts with a dash. */
export async function runProgram(args: string[], finish: Finish): Promise<void> {
  const program = createProgram(finish);
  const takesPrompt = (arg?: string): boolean => arg === '-p' || arg === '--print' || arg === '--detach';
  const first = args.find(
    (arg) => takesPrompt(arg) || program.commands.some((command) => command.name() === arg),
  );
  if (!takesPrompt(first)) return void (await program.parseAsync(args, { from: 'user' }));
  // No flag has a space in its name, and a space before the dash keeps commander from taking it for one.
  const words = args.map((arg) => arg.replace(/^(?=-[^=]*\s)/, ' '));
  await withoutSubcommands(finish).parseAsync(words, { from: 'user' });
}

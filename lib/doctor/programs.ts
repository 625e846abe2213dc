import { messageOf } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { capture } from '../process/capture.ts';
import { astGrepPath } from '../tools/code/ast-grep.ts';
import { type Check, check, error, type Finding, ok, warn } from './check.ts';

const TIMEOUT_MS = 15_000;

interface Program {
  name: string;
  command: string[];
  /** What needs it. */
  use: string;
  install: string;
  least?: [major: number, minor: number];
}

const PROGRAMS: Program[] = [
  {
    name: 'Neovim',
    command: ['nvim', '--version'],
    use: ':Kiwi and the lsp tool need',
    install: 'Install Neovim 0.11 or later: https://neovim.io',
    least: [0, 11],
  },
  {
    name: 'tmux',
    command: ['tmux', '-V'],
    use: 'kiwi pane and @pane need',
    install: 'Install the tmux package.',
  },
  {
    name: 'git',
    command: ['git', '--version'],
    use: 'the git tools and @diff need',
    install: 'Install the git package.',
  },
  {
    name: 'yt-dlp',
    command: ['yt-dlp', '--version'],
    use: 'the reach skill, for YouTube, needs',
    install: 'Install the yt-dlp package, or run: pipx install yt-dlp',
  },
  {
    name: 'gh',
    command: ['gh', '--version'],
    use: 'the reach skill, for GitHub, needs',
    install: 'Install it from https://cli.github.com and run: gh auth login',
  },
  {
    name: 'aws',
    command: ['aws', '--version'],
    use: 'the aws tool needs',
    install: 'Install it from https://aws.amazon.com/cli and run: aws configure',
  },
];

/** The first line that the program prints. */
async function versionOf([file = '', ...args]: string[]): Promise<string> {
  const { code, stdout, stderr } = await capture(file, args, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const line = oneLine((stdout.toString().trim() || stderr).split('\n')[0] ?? '');
  if (code !== 0) throw new Error(`${file} does not run (${line || `status ${code}`})`);
  return line;
}

async function lookAt({ command, use, install, least }: Program): Promise<Finding> {
  try {
    const version = await versionOf(command);
    const [major = 0, minor = 0] = /\d+\.\d+/.exec(version)?.[0].split('.').map(Number) ?? [];
    const tooOld = least && (major - least[0] || minor - least[1]) < 0;
    return tooOld ? warn(`${version} is too old; ${use} ${least.join('.')}`, install) : ok(version);
  } catch (failure) {
    return warn(`${messageOf(failure).split(/\.(?: |$)/)[0]}; ${use} it`, install);
  }
}

/** The programs that come with Kiwi's own installation. */
async function lookAtBundled(find: () => string | Promise<string>): Promise<Finding> {
  try {
    return ok(await versionOf([await find(), '--version']));
  } catch (failure) {
    return error(oneLine(messageOf(failure), 200), "Install Kiwi again, with npm's optional dependencies.");
  }
}

export function checkPrograms(): Promise<Check[]>[] {
  return [
    // bin/kiwi.js has refused a Node that is too old.
    check('Node', () => ok(`${process.version} (${process.execPath})`)),
    check('ripgrep', () => lookAtBundled(async () => (await import('@vscode/ripgrep')).rgPath)),
    check('ast-grep', () => lookAtBundled(astGrepPath)),
    ...PROGRAMS.map((program) => check(program.name, () => lookAt(program))),
  ];
}

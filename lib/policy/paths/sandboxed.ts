// The paths that the sandbox of `auto` mode keeps from a command.
import { type Dirent, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { namesIn } from '../../base/files.ts';
import { configPath, dataPath, spillPath, statePath } from '../../base/folders.ts';
import { gitFolders } from '../../base/git-folders.ts';
import { isInside } from '../../base/project-dirs.ts';
import { exists, isFolder, realPath } from '../../base/real-path.ts';
import type { Policy } from '../effects.ts';
import { deniedPaths } from './denied.ts';
import { Finder } from './finder.ts';
import { readGuard, SET_UP_FILES } from './guarded.ts';
import { splitPattern } from './patterns.ts';
import { mayBeTracked } from './tracked.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const IN_HOME = words(`
  .ssh .gnupg .password-store .netrc .git-credentials .pgpass .pypirc .vault-token .s3cfg .boto
  .aws .azure .kube .oci .docker/config.json .terraform.d/credentials.tfrc.json .fly/config.yml
  .cargo/credentials .cargo/credentials.toml .gem/credentials .cache/huggingface/token
  .claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json`);
const IN_CONFIG = words(
  'gcloud gh glab-cli doctl hcloud rclone sops op github-copilot git/credentials containers/auth.json',
);
const IN_DATA = words('keyrings kwalletd opencode/auth.json amazon-q kiro-cli');
const NAMED_BY = words(
  'GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE KUBECONFIG GNUPGHOME',
);

const AGENT_SETTINGS = words(`
  .kiwi .mcp.json .agents .claude .codex .cursor .gemini .kiro .amazonq .opencode opencode.json opencode.jsonc
  .vscode/mcp.json .aider.conf.yml`);

const KEY_NAME = /^id_(rsa|dsa|ecdsa|ed25519)[\w-]*$|\.(pem|key|p8|p12|pfx|ppk|jks)$/i;
/** Each costs every command a `stat`. */
const MAX_FOLDERS = 3000;
const MAX_KEY_BYTES = 100_000;

/** A .pem may as well be a certificate, and a .key a slide show. */
function isPrivateKey(path: string): boolean {
  try {
    if (/\.(p12|pfx|ppk|jks)$/i.test(path)) return true;
    return statSync(path).size < MAX_KEY_BYTES && readFileSync(path, 'latin1').includes('PRIVATE KEY');
  } catch {
    // What Kiwi cannot read, its commands cannot either.
    return false;
  }
}

const keys = new Finder(
  (_path, entry: Dirent) => entry.isFile() && KEY_NAME.test(entry.name),
  /^(\.git|node_modules|\.?venv|site-packages|vendor|target|\.tox|\.tools)$/,
);
const looseSecrets = new Finder((path, entry) => entry.isFile() && readGuard(path, []) !== undefined, /^/);

function secrets(project: string): string[] {
  const found = keys.find(project, MAX_FOLDERS).paths.filter(isPrivateKey);
  // A key that is checked in is a test's fixture, and git would print it anyway.
  const fixtures = mayBeTracked(found, project);
  return [
    ...IN_HOME.map((name) => join(homedir(), name)),
    ...IN_CONFIG.map((name) => join(dirname(configPath()), name)),
    ...IN_DATA.map((name) => join(dirname(dataPath()), name)),
    ...NAMED_BY.flatMap((name) => process.env[name]?.split(':').filter((path) => path.startsWith('/')) ?? []),
    ...looseSecrets.find(realPath(homedir())).paths,
    ...found.filter((path) => !fixtures.includes(path)),
  ];
}

/** What makes git start a program, or look for its config elsewhere. Submodules have their own. */
function gitSettings(folder: string): string[] {
  return [
    ...words('config config.worktree hooks commondir').map((name) => join(folder, name)),
    ...modulesIn(join(folder, 'modules')),
  ];
}

function modulesIn(folder: string): string[] {
  if (exists(join(folder, 'HEAD'))) return gitSettings(folder);
  return namesIn(folder).flatMap((name) => modulesIn(join(folder, name)));
}

function gitPaths(project: string): string[] {
  const entry = join(project, '.git');
  const link = exists(entry) && !isFolder(entry) ? [entry] : [];
  const git = gitFolders(project);
  if (!git) return link;
  const worktrees = join(git.common, 'worktrees');
  const own = git.own === git.common ? [] : [...gitSettings(git.own), join(git.own, 'gitdir')];
  return [...link, ...gitSettings(git.common), ...own, ...(exists(worktrees) ? [worktrees] : [])];
}

export function sandboxedPaths({
  dirs,
  rules,
  skillFolders,
}: Policy): Record<'hidden' | 'readable' | 'readOnly', string[]> {
  const { read, write } = rules.toolsSettings;
  const project = realPath(dirs.project);
  const denied = deniedPaths(read.deniedPaths, dirs);
  const guarded = secrets(project).filter(exists).map(realPath);
  // As at the gate, a secret yields to a rule that spells it out, and not to a broad one.
  const named = read.allowedPaths
    .filter((pattern) => !pattern.startsWith('!'))
    .map((pattern) => splitPattern(pattern, dirs, 'allow'))
    .flatMap(({ bases, glob }) => (glob ? [] : bases.map(realPath)))
    .filter((path) => guarded.some((secret) => isInside(secret, path)));
  // Kiwi's own hold keys, other projects' conversations, and copies of files that may be denied.
  const own = [configPath(), dataPath(), statePath(), configPath('credentials.json'), configPath('mcp.json')];
  return {
    hidden: [...guarded.filter((path) => !named.includes(path)), ...own, ...denied.all()],
    readable: [...named, spillPath(), ...skillFolders].filter((path) => !denied.patternFor(path)),
    readOnly: [
      ...gitPaths(project),
      // In a repository of dotfiles, the user's own settings are links into the project.
      ...[configPath('config.json'), configPath('agents'), join(homedir(), '.claude/settings.json')]
        .filter(exists)
        .map(realPath)
        .filter((path) => isInside(project, path)),
      ...deniedPaths(write.deniedPaths, dirs).below(project).paths,
      ...[...new Set([project, realPath(dirs.cwd)])].flatMap((folder) =>
        [...AGENT_SETTINGS, ...SET_UP_FILES].map((name) => join(folder, name)),
      ),
    ],
  };
}

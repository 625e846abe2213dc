import { isInside } from '../../base/project-dirs.ts';
import { fold } from './spelling.ts';

/** Why a path yields only to --yolo or to a rule that names it. */
export interface Guard {
  what: string;
  /** The path without what marks it out. A pattern that covers this too is merely broad, and names nothing. */
  disguised: string;
}

/**
 * Each matches just the text that gives a secret away. It is tried only on a path that holds one of its words, as
 * compiling them all would slow every start.
 */
const SECRETS: [words: string[], RegExp][] = [
  [['mcp-logins'], /(?<=\/kiwi\/)mcp-logins(?=\/)/i],
  [['.env'], /(?<=\/\.)env(?![^/]*(example|sample|template|\.tmpl$|\.dist$))(?=[^/]*$)/i],
  [['id_'], /(?<=\/)id_(rsa|dsa|ecdsa|ed25519)(?=[\w-]*(\.(bak|old))?$)/i],
  [['ssh_host_'], /(?<=\/)ssh_host_\w+_key$/],
  [['.p', '.key', '.jks'], /(?<!pub|public)\.(pem|key|p8|p12|pfx|ppk|jks)$/i],
  [['.ssh'], /(?<=\/\.)ssh(?=\/(?!config$|known_hosts|authorized_keys)[^/]+(?<!\.pub)$)/],
  [['.gnupg'], /(?<=\/\.)gnupg(?=\/(private-keys|secring))/],
  [['.aws'], /(?<=\/\.aws\/)credentials$/],
  [['.netrc', '.git-credentials', '.pgpass'], /(?<=\/\.)(netrc|git-credentials|pgpass)$/],
  [['environ'], /environ$(?<=^\/proc\/.*)/],
];

const GIT_FOLDER = /(?<=\/\.)git(?=\/|$)/i;
/** What holds rules, hooks or servers, for Kiwi or another agent, and the folder that it is in. */
const AGENT_SET_UP =
  /(?<=\/\.)(?:(?:kiwi|claude|codex|cursor|kiro)(?=$|\/(?:settings[^/]*|config\.\w+|(?:mcp|hooks|cli|cli-config)\.json|hooks|agents|commands|skills)(?:\/|$))|(?:mcp|claude)(?=\.json$))/;
const DISGUISE = '\u{fffd}';

function disguiseName(path: string, marked: string): string {
  return marked.replace(/[^/.]+(?=(\.\w+)?$)/, DISGUISE) + path.slice(marked.length);
}

type GuardFinder = (path: string, own: readonly string[]) => Guard | undefined;

/** A guard holds however the path is spelled. No rule names an odd spelling, since nothing in it is disguised. */
const inAnySpelling =
  (find: GuardFinder): GuardFinder =>
  (path, own) => {
    const exact = find(path, own);
    const folded = exact ? undefined : find(fold(path), own.map(fold));
    return folded ? { ...folded, disguised: path } : exact;
  };

/** `ownSecrets` are Kiwi's files that hold keys. */
export const readGuard = inAnySpelling((path, ownSecrets) => {
  if (ownSecrets.includes(path)) return { what: 'a secret', disguised: disguiseName(path, path) };
  const lower = path.toLowerCase();
  const mark = SECRETS.find(
    ([words, secret]) => words.some((word) => lower.includes(word)) && secret.test(path),
  )?.[1];
  return mark && { what: 'a secret', disguised: path.replace(mark, DISGUISE) };
});

const SET_UP = "an agent's rules, hooks or servers";

/** From a project's root. */
export const SET_UP_FILES = [
  '.mcp.json',
  ...['config.json', 'mcp.json', 'agents', 'skills'].map((name) => `.kiwi/${name}`),
  ...['settings.json', 'settings.local.json', 'hooks', 'agents', 'commands', 'skills'].map(
    (name) => `.claude/${name}`,
  ),
];

/** `targets` are where links among those files lead. */
export const linkedSetUpGuard = inAnySpelling((path, targets) => {
  const target = targets.find((each) => isInside(each, path));
  return target ? { what: SET_UP, disguised: disguiseName(path, target) } : undefined;
});

export const writeGuard = inAnySpelling((path, ownPaths) => {
  const own = ownPaths.find((folder) => isInside(folder, path));
  if (own) return { what: "in Kiwi's own folders", disguised: disguiseName(path, own) };
  if (AGENT_SET_UP.test(path)) return { what: SET_UP, disguised: path.replace(AGENT_SET_UP, DISGUISE) };
  return GIT_FOLDER.test(path)
    ? { what: 'in .git/', disguised: path.replace(GIT_FOLDER, DISGUISE) }
    : undefined;
});

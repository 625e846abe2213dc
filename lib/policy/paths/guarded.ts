import { isInside } from '../../base/project-dirs.ts';
import { fold } from './spelling.ts';

/** Why a path yields only to --yolo or to a rule that names it. */
export interface Guard {
  what: string;
  /** The path without what marks it out. A pattern that covers this too is merely broad, and names nothing. */
  disguised: string;
}

/** Each matches just the text that gives a secret away. */
const SECRETS = [
  /(?<=\/\.)env(?![^/]*(example|sample|template|\.tmpl$|\.dist$))(?=[^/]*$)/i,
  /(?<=\/)id_(rsa|dsa|ecdsa|ed25519)(?=[\w-]*(\.(bak|old))?$)/i,
  /(?<=\/)ssh_host_\w+_key$/,
  /(?<!pub|public)\.(pem|key|p8|p12|pfx|ppk|jks)$/i,
  /(?<=\/\.)ssh(?=\/(?!config$|known_hosts|authorized_keys)[^/]+(?<!\.pub)$)/,
  /(?<=\/\.)gnupg(?=\/(private-keys|secring))/,
  /(?<=\/\.aws\/)credentials$/,
  /(?<=\/\.)(netrc|git-credentials|pgpass)$/,
  /environ$(?<=^\/proc\/.*)/,
];

const GIT_FOLDER = /(?<=\/\.)git(?=\/|$)/i;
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
  const mark = SECRETS.find((secret) => secret.test(path));
  return mark && { what: 'a secret', disguised: path.replace(mark, DISGUISE) };
});

export const writeGuard = inAnySpelling((path, ownPaths) => {
  const own = ownPaths.find((folder) => isInside(folder, path));
  if (own) return { what: "in Kiwi's own folders", disguised: disguiseName(path, own) };
  return GIT_FOLDER.test(path)
    ? { what: 'in .git/', disguised: path.replace(GIT_FOLDER, DISGUISE) }
    : undefined;
});

import { isInside } from '../../base/project-dirs.ts';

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

/** `ownSecrets` are Kiwi's files that hold keys. */
export function readGuard(path: string, ownSecrets: readonly string[]): Guard | undefined {
  if (ownSecrets.includes(path)) return { what: 'a secret', disguised: disguiseName(path, path) };
  const mark = SECRETS.find((secret) => secret.test(path));
  return mark && { what: 'a secret', disguised: path.replace(mark, DISGUISE) };
}

export function writeGuard(path: string, ownPaths: readonly string[]): Guard | undefined {
  const own = ownPaths.find((folder) => isInside(folder, path));
  if (own) return { what: "in Kiwi's own folders", disguised: disguiseName(path, own) };
  return GIT_FOLDER.test(path)
    ? { what: 'in .git/', disguised: path.replace(GIT_FOLDER, DISGUISE) }
    : undefined;
}

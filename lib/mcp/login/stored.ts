// The logins to remote servers: one private file for each address.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import type { OAuthDiscoveryState } from '@modelcontextprotocol/sdk/client/auth.js';
import type { OAuthClientInformationMixed, OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import { dataPath } from '../../base/folders.ts';
import { replaceFile } from '../../base/replace-file.ts';
import { checkVersion, readJsonObject } from '../../config/json-file.ts';

const VERSION = 1;

/** Each part is kept whole: its `issuer` binds it to one authorization server. */
export interface StoredLogin {
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
  discovery?: OAuthDiscoveryState;
}

/** The address itself is not stored, as it may hold a key. */
export const loginFile = (url: string): string =>
  dataPath('mcp-logins', `${createHash('sha256').update(url).digest('hex').slice(0, 24)}.json`);

/** As the file is now: another Kiwi may have renewed the tokens. */
export function readLogin(url: string): StoredLogin {
  const { version, ...login } = readJsonObject(loginFile(url));
  checkVersion(loginFile(url), version, VERSION);
  return login;
}

export function saveLogin(url: string, login: StoredLogin): void {
  replaceFile(loginFile(url), `${JSON.stringify({ version: VERSION, ...login }, null, 2)}\n`, 0o600);
}

/** False if there was none. */
export function forgetLogin(url: string): boolean {
  const had = existsSync(loginFile(url));
  rmSync(loginFile(url), { force: true });
  return had;
}

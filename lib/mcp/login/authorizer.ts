import { extractWWWAuthenticateParams } from '@modelcontextprotocol/sdk/client/auth.js';
import { OAuthError, ServerError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { type Fetch, remoteFetch } from '../connection/remote.ts';
import type { OAuthSettings } from '../entry.ts';
import type { Variables } from '../variables.ts';
import { readLogin, saveLogin } from './stored.ts';

/** What a server says about the login that it wants. */
export interface Challenge {
  scope?: string;
  resourceMetadataUrl?: URL;
}

/** Never visited: a renewal only has to show the SDK that a user could take part. */
const UNUSED_REDIRECT = 'http://127.0.0.1/callback';

/** Puts the stored token on a server's requests and renews it. It never asks the user, nor registers Kiwi anywhere. */
export class Authorizer {
  /** Set once the server has refused in a way that only a login can mend. */
  challenge: Challenge | undefined;
  private token: string | undefined;
  private renewing: Promise<boolean> | undefined;

  constructor(
    readonly url: string,
    readonly settings: OAuthSettings,
    private readonly variables: Variables,
  ) {}

  readonly fetch: Fetch = async (url, init) => {
    if (new URL(url).origin !== new URL(this.url).origin) return remoteFetch(url, init);
    if (!this.token) this.adoptStored();
    for (let renewed = false; ; renewed = true) {
      const { token } = this;
      const headers = new Headers(init?.headers);
      if (token) headers.set('authorization', `Bearer ${token}`);
      const response = await remoteFetch(url, { ...init, headers });
      const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
      const lacksScope = response.status === 403 && error === 'insufficient_scope';
      if (response.status !== 401 && !lacksScope) return response;
      const challenge = { scope, resourceMetadataUrl };
      if (lacksScope || renewed || (token === this.token && !(await this.renewOnce(challenge)))) {
        this.challenge = challenge;
        return response;
      }
      await response.body?.cancel();
    }
  };

  /** Whether the stored token is another than the one in use. */
  private adoptStored(): boolean {
    const stored = readLogin(this.url).tokens?.access_token;
    if (!stored || stored === this.token) return false;
    this.token = this.variables.use('OAUTH_TOKEN', stored);
    return true;
  }

  /** A refresh token may be good for one use only, so requests that fail together share a renewal. */
  private renewOnce(challenge: Challenge): Promise<boolean> {
    this.renewing ??= this.renew(challenge).finally(() => {
      this.renewing = undefined;
    });
    return this.renewing;
  }

  private async renew(challenge: Challenge): Promise<boolean> {
    if (this.adoptStored()) return true;
    const login = readLogin(this.url);
    const unattended = this.settings.grantType === 'client_credentials';
    if (!unattended && !login.tokens?.refresh_token) return false;
    const { OAuthRun, scopesOf } = await import('./provider.ts');
    const wanted = { ...challenge, scope: scopesOf(this.settings) || challenge.scope };
    const run = new OAuthRun(
      this.url,
      this.settings,
      wanted,
      login,
      unattended ? undefined : UNUSED_REDIRECT,
    );
    try {
      if (!(await run.step())) return false;
    } catch (error) {
      // Another Kiwi may have used the same refresh token a moment earlier.
      if (!unattended && error instanceof OAuthError && !(error instanceof ServerError))
        return this.adoptStored();
      throw new KiwiError(`it gave Kiwi no token: ${messageOf(error)}`);
    }
    saveLogin(this.url, login);
    this.adoptStored();
    return true;
  }
}

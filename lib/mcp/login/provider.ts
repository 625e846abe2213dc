// What the SDK's OAuth steps need to know of Kiwi. Loaded only for a server that asks for a login.
import { auth, type OAuthClientProvider } from '@modelcontextprotocol/sdk/client/auth.js';
import { createPrivateKeyJwtAuth } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
import { type Fetch, remoteFetch } from '../connection/remote.ts';
import type { OAuthSettings } from '../entry.ts';
import type { Challenge } from './authorizer.ts';
import type { StoredLogin } from './stored.ts';

const STEP_TIMEOUT_MS = 30_000;

export const scopesOf = ({ scopes = [] }: OAuthSettings): string => [scopes].flat().join(' ');

/** One run through the steps. It works on a copy of the login, so that one which fails leaves the stored one. */
export class OAuthRun implements OAuthClientProvider {
  /** Where the user must go, once a step has asked for them. */
  authorizationUrl: URL | undefined;
  readonly clientMetadataUrl: string | undefined;
  readonly addClientAuthentication: OAuthClientProvider['addClientAuthentication'];
  readonly prepareTokenRequest: OAuthClientProvider['prepareTokenRequest'];
  private readonly nonce = crypto.randomUUID();
  private verifier = '';

  /** Without `redirectUrl` no user takes part: the client's own credentials are the grant. */
  constructor(
    private readonly url: string,
    private readonly settings: OAuthSettings,
    private readonly challenge: Challenge,
    readonly login: StoredLogin,
    readonly redirectUrl: string | undefined,
  ) {
    const { clientId = '', privateKey, algorithm: alg = 'ES256' } = settings;
    this.clientMetadataUrl = settings.clientMetadataUrl;
    if (privateKey)
      this.addClientAuthentication = createPrivateKeyJwtAuth({
        issuer: clientId,
        subject: clientId,
        privateKey,
        alg,
      });
    if (!redirectUrl)
      this.prepareTokenRequest = () =>
        new URLSearchParams({
          grant_type: 'client_credentials',
          ...(challenge.scope && { scope: challenge.scope }),
        });
  }

  /** Whether the login now has tokens. If not, `authorizationUrl` is set. */
  async step(options: { authorizationCode?: string; signal?: AbortSignal } = {}): Promise<boolean> {
    const signal = AbortSignal.any([
      AbortSignal.timeout(STEP_TIMEOUT_MS),
      ...(options.signal ? [options.signal] : []),
    ]);
    // Without the entry's headers, which are meant for the MCP server alone.
    const fetchFn: Fetch = (url, init) => remoteFetch(url, { ...init, signal });
    const { authorizationCode } = options;
    return (
      (await auth(this, { serverUrl: this.url, ...this.challenge, authorizationCode, fetchFn })) ===
      'AUTHORIZED'
    );
  }

  get clientMetadata(): OAuthClientProvider['clientMetadata'] {
    return {
      client_name: 'Kiwi',
      redirect_uris: this.redirectUrl ? [this.redirectUrl] : [],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: this.authMethod(),
    };
  }

  state(): string {
    return this.nonce;
  }

  clientInformation(): StoredLogin['client'] {
    const { clientId, clientSecret } = this.settings;
    if (!clientId) return this.login.client;
    return { ...this.login.client, client_id: clientId, client_secret: clientSecret };
  }

  saveClientInformation(client: NonNullable<StoredLogin['client']>): void {
    // A secret from the entry stays where the user keeps it.
    this.login.client = this.settings.clientId ? { ...client, client_secret: undefined } : client;
  }

  tokens(): StoredLogin['tokens'] {
    return this.login.tokens;
  }

  saveTokens(tokens: StoredLogin['tokens']): void {
    this.login.tokens = tokens;
  }

  discoveryState(): StoredLogin['discovery'] {
    return this.login.discovery;
  }

  saveDiscoveryState(discovery: StoredLogin['discovery']): void {
    this.login.discovery = discovery;
  }

  redirectToAuthorization(url: URL): void {
    this.authorizationUrl = url;
  }

  saveCodeVerifier(verifier: string): void {
    this.verifier = verifier;
  }

  codeVerifier(): string {
    return this.verifier;
  }

  /** A program on the user's machine has no secret to keep, unless the server insists on one. */
  private authMethod(): string {
    const offered = this.login.discovery?.authorizationServerMetadata?.token_endpoint_auth_methods_supported;
    return (
      ['none', 'client_secret_basic', 'client_secret_post'].find((method) => offered?.includes(method)) ??
      'none'
    );
  }
}

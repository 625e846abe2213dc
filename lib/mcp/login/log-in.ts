// The part of a login that the user takes part in.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unlessAborted } from '../../base/abort.ts';
import { KiwiError, messageOf } from '../../base/errors.ts';
import { oneLine, unquote } from '../../base/text/clip.ts';
import type { Asker } from '../../protocol/asker.ts';
import type { Authorizer } from './authorizer.ts';
import { OAuthRun, scopesOf } from './provider.ts';
import { readLogin, type StoredLogin, saveLogin } from './stored.ts';

const UNATTENDED_WAIT_MS = 300_000;

export interface LoginUser {
  ask: Asker;
  signal: AbortSignal;
  /** Takes the user to the page, or tells them its address. */
  visit(page: URL): Promise<void>;
}

/** Listens on this machine for the browser's return. Only one that brings the `state` of this login counts. */
async function listen(port: number | undefined) {
  const server = createServer();
  await once(server.listen(port ?? 0, '127.0.0.1'), 'listening').catch((error) => {
    throw new KiwiError(`Kiwi cannot listen on its "callbackPort": ${messageOf(error)}`);
  });
  return {
    // A fixed port goes with an address that was registered by hand, which other programs spell with localhost.
    url: `http://${port ? 'localhost' : '127.0.0.1'}:${(server.address() as AddressInfo).port}/callback`,
    answer: (state: string) =>
      new Promise<URLSearchParams>((resolve) => {
        server.on('request', (request, response) => {
          const answer = answerIn(request.url ?? '');
          const isOurs = answer.get('state') === state;
          response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain' });
          if (isOurs) response.end('Kiwi has the answer. You can close this tab.\n', () => resolve(answer));
          else response.end('This is not the login that Kiwi is waiting for.\n');
        });
      }),
    close: () => server.close().closeAllConnections(),
  };
}

function answerIn(address: string): URLSearchParams {
  return new URLSearchParams(address.replace(/^[^?]*\?|#.*/gs, ''));
}

/** Undefined if the user cancels. */
async function pasted(state: string, ask: Asker, signal: AbortSignal): Promise<URLSearchParams | undefined> {
  let title = 'Waiting for the browser. Or paste the address that it ends at';
  for (;;) {
    const text = await ask.input({ title, secret: true }, signal);
    if (text === undefined) return undefined;
    const answer = answerIn(unquote(text.replace(/\s+/g, '')));
    if (answer.get('state') === state) return answer;
    title = "That is not this login's address. Paste all of it, with /callback?";
  }
}

function codeIn(answer: URLSearchParams, { discovery }: StoredLogin): string {
  const issuer = answer.get('iss');
  const expected = discovery?.authorizationServerMetadata?.issuer;
  if (issuer && expected && issuer !== expected)
    throw new KiwiError(`the answer came from ${oneLine(issuer)}, and not from ${expected}`);
  const code = answer.get('code');
  if (code) return code;
  throw new KiwiError(
    oneLine(answer.get('error_description') ?? answer.get('error') ?? 'it gave no code', 200),
  );
}

function scopeFor({ url, settings, challenge }: Authorizer): string | undefined {
  // A server that wants one more scope names only that, and would take the others away.
  const held = challenge?.scope && readLogin(url).tokens?.scope;
  const scopes = held ? `${held} ${challenge.scope}` : scopesOf(settings) || challenge?.scope;
  return [...new Set(scopes?.match(/\S+/g))].join(' ') || undefined;
}

/** Stores the new login. False if the user cancels; an error is a clause. The earlier login stays in both cases. */
export async function logIn(authorizer: Authorizer, user: LoginUser): Promise<boolean> {
  const { url, settings, challenge } = authorizer;
  const callback = await listen(settings.callbackPort);
  const done = new AbortController();
  try {
    const run = new OAuthRun(url, settings, { ...challenge, scope: scopeFor(authorizer) }, {}, callback.url);
    await run.step({ signal: user.signal }).catch((error) => {
      const advice = /registration/.test(messageOf(error))
        ? '. Register Kiwi there, and put "oauth": {"clientId": ...} in its entry'
        : '';
      throw new KiwiError(oneLine(messageOf(error), 300) + advice);
    });
    const page = run.authorizationUrl as URL;
    if (!/^https?:$/.test(page.protocol)) throw new KiwiError('its login page is not a web address');

    const { ask } = user;
    const patience = ask.available ? [] : [AbortSignal.timeout(UNATTENDED_WAIT_MS)];
    const signal = AbortSignal.any([user.signal, done.signal, ...patience]);
    const returned = callback.answer(run.state());
    await user.visit(page);
    const typed = ask.available ? [pasted(run.state(), ask, signal)] : [];
    const answer = await unlessAborted(Promise.race([returned, ...typed]), signal);
    done.abort();
    if (!answer) return false;
    await run.step({ authorizationCode: codeIn(answer, run.login), signal: user.signal });
    // A server leaves the scope out when it grants what was asked.
    const tokens = run.login.tokens && {
      scope: page.searchParams.get('scope') ?? undefined,
      ...run.login.tokens,
    };
    saveLogin(url, { ...run.login, tokens });
    return true;
  } finally {
    done.abort();
    callback.close();
  }
}

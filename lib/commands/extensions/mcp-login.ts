import { unlessAborted } from '../../base/abort.ts';
import { KiwiError, messageOf } from '../../base/errors.ts';
import type { Authorizer } from '../../mcp/login/authorizer.ts';
import { openInBrowser } from '../../process/browser.ts';
import type { CommandContext } from '../command.ts';

async function authorizerOf(name: string, { mcp, signal }: CommandContext): Promise<Authorizer> {
  mcp.reload();
  const server = mcp.get(name);
  // Its refusal says where to log in, and for what.
  await unlessAborted(server.settled, signal);
  if (server.authorizer) return server.authorizer;
  if (server.state === 'off') throw new KiwiError(`${name} is switched off in its entry.`);
  const state = server.state === 'ready' ? '' : ` It ${server.status}.`;
  throw new KiwiError(`Only a server with a "url" and no Authorization header has a login.${state}`);
}

export async function login(name: string, context: CommandContext): Promise<void> {
  const { conversation, mcp, say, signal } = context;
  const authorizer = await authorizerOf(name, context);
  const { logIn } = await import('../../mcp/login/log-in.ts');
  let rewrite: ((markdown: string) => void) | undefined;
  const visit = async (page: URL): Promise<void> => {
    const lead = (await openInBrowser(page)) ? 'Log in in the browser, which is opening' : 'To log in, open';
    rewrite = say(`${lead} this address:\n\n${page.href}`);
  };
  // The conversation's own asker, as the question must leave the screen when the browser comes back.
  const done = await logIn(authorizer, { ask: conversation.requests, signal, visit }).catch((error) => {
    throw new KiwiError(`The login to ${name} failed: ${messageOf(error)}.`);
  });
  if (done) mcp.restart(name);
  (rewrite && conversation.requests.available ? rewrite : say)(
    done ? `Logged in to ${name}.` : 'The login was cancelled.',
  );
}

export async function logout(name: string, context: CommandContext): Promise<void> {
  const { url } = await authorizerOf(name, context);
  const { forgetLogin } = await import('../../mcp/login/stored.ts');
  if (!forgetLogin(url)) return void context.say(`Kiwi has no login to ${name}.`);
  context.mcp.restart(name);
  context.say(`Logged out of ${name}: its tokens are deleted from this machine.`);
}

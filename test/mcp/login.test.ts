import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loginFile } from '../../lib/mcp/login/stored.ts';
import { localServer, startServers } from '../support/mcp.ts';
import { oauthServer } from '../support/mcp-oauth.ts';
import { call, say } from '../support/model.ts';
import { repository, scratch, writeFiles } from '../support/scratch.ts';
import { startSession } from '../support/session.ts';

async function startLogin(script = []) {
  const box = scratch();
  const remote = await oauthServer();
  const file = {
    far: { url: remote.url, headers: { 'X-Team': 'kiwi' } },
    near: { ...localServer(), disabled: true },
  };
  box.configure(file, 'mcp.json');
  const session = await startSession(box, script, { mode: 'work' });
  await expect.poll(session.transcript).toContain('MCP server far needs a login, with /mcp login far.');
  expect(remote.clients.size).toBe(0);
  session.submit('/mcp login far');
  await session.request();
  const page = /http:\S+\/authorize\S+/.exec(session.transcript())[0];
  /** Where the login page sends the browser. */
  const callback = (await fetch(page, { redirect: 'manual' })).headers.get('location');
  return { box, remote, session, callback, file };
}

test('a login in the browser is stored privately, and the server then answers', async () => {
  const { remote, session, callback } = await startLogin([call('far__args'), say('done')]);
  expect((await fetch(callback.replace('state=', 'state=x'))).status).toBe(400);
  expect((await fetch(callback)).status).toBe(200);
  await session.idle();
  expect(session.transcript()).toContain('Logged in to far.');
  await session.run('use it');
  expect(session.model.results()).toMatchObject([{ text: 'args {}' }]);
  expect(statSync(loginFile(remote.url)).mode & 0o777).toBe(0o600);
  expect(statSync(dirname(loginFile(remote.url))).mode & 0o777).toBe(0o700);
  expect([...remote.sawHeader]).toEqual(['/mcp']);
  expect(JSON.stringify([session.events, session.model.requests])).not.toContain([...remote.accessTokens][0]);

  await session.run('/mcp logout far');
  expect(existsSync(loginFile(remote.url))).toBe(false);
  await expect.poll(() => session.core.project.mcp.get('far').needsLogin).toBe(true);
});

test('a pasted address logs in, and tokens are renewed once for all who need them', async () => {
  const { box, remote, session, callback, file } = await startLogin();
  await session.answer({ choice: 'yes', text: callback.replace('state=', 'state=x') });
  await expect.poll(() => session.view.request?.title).toMatch(/not this login's address/);
  await session.answer({ choice: 'yes', text: ` '${callback.slice(0, 40)}\n${callback.slice(40)}' ` });
  await session.idle();
  await session.core.project.mcp.close();

  const [one, two] = [startServers(box, file), startServers(box, file)];
  await Promise.all([one.settled(), two.settled()]);
  remote.accessTokens.clear();
  expect(await Promise.all([one.call('far', 'args'), one.call('far', 'args')])).toEqual([
    'args {}',
    'args {}',
  ]);
  expect(await two.call('far', 'args')).toBe('args {}');
  expect(remote.refreshes).toBe(1);

  remote.accessTokens.clear();
  remote.refreshTokens.clear();
  await expect(one.call('far', 'args')).rejects.toThrow(/it needs a login, with \/mcp login far/);
});

test('a login that is refused or cancelled stores nothing', async () => {
  const { remote, session, callback } = await startLogin();
  await fetch(callback.replace(/code=[^&]+/, 'error=access_denied'));
  await session.idle();
  expect(session.transcript()).toContain('The login to far failed: access_denied.');
  session.submit('/mcp login far');
  await session.answer('no');
  await session.idle();
  expect(session.transcript()).toContain('The login was cancelled.');
  expect(existsSync(loginFile(remote.url))).toBe(false);
});

test('a login of format 1 opens, and the model must ask to read it', async () => {
  const box = scratch();
  const remote = await oauthServer();
  const path = loginFile(remote.url);
  writeFiles(box.home, { [path]: readFileSync(join(repository, 'test/fixtures/mcp-logins/v1.json')) });
  remote.accessTokens.add('stored-access-token');
  expect(await startServers(box, { far: { url: remote.url } }).call('far', 'args')).toBe('args {}');

  box.configure({ toolsSettings: { read: { allowedPaths: ['~/**'] } } });
  const session = await startSession(box, [call('read_file', { path }), say('done')], { mode: 'work' });
  session.submit('read it');
  expect(await session.answer('no')).toMatchObject({ reason: expect.stringContaining('a secret') });
});

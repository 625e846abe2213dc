// Real tools on small projects, inside the sandbox of auto mode.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { sendJson, startHttp, useEnvironment } from '../support/http.ts';
import { gate } from '../support/policy.ts';
import { startSandbox } from '../support/sandbox.ts';
import { repository } from '../support/scratch.ts';

/** Version managers such as rustup and pyenv find their programs through the real home folder. */
const asked = (line: string, cwd?: string) =>
  execFileSync('sh', ['-c', line], {
    cwd,
    env: { ...process.env, HOME: userInfo().homedir },
    encoding: 'utf8',
  }).trim();

test('npm installs from an allowed loopback registry, tests, and installs again from its cache', async () => {
  const box = gate({
    '../left/package.json': '{"name": "left", "version": "1.0.0"}',
    '../left/index.js': 'module.exports = 7;',
    'package.json': '{"scripts": {"test": "node check.js"}, "dependencies": {"left": "1.0.0"}}',
    'check.js': 'console.log("left is", require("left"));',
  });
  const tarball = execFileSync('tar', ['-cz', '-C', box.root, 'left']);
  const registry = await startHttp(({ url, headers }, response) => {
    const dist = { tarball: `http://${headers.host}/left.tgz` };
    const versions = { '1.0.0': { name: 'left', version: '1.0.0', dist } };
    return url === '/left.tgz' ? response.end(tarball) : sendJson(response, { name: 'left', versions });
  });
  box.write({ '.npmrc': `registry=${registry.url}\naudit=false\nupdate-notifier=false\n` });
  const { ok, allowedHosts } = await startSandbox(box);
  allowedHosts.push(registry.host);
  expect(await ok('npm install && npm test')).toContain('left is 7');
  allowedHosts.pop();
  expect(await ok('npm ci --offline && node check.js')).toContain('left is 7');
  expect(readdirSync(join(box.home, '.npm'))).toEqual([]);
});

test('pytest runs in a venv', async () => {
  const box = gate({ 'test_a.py': 'def test_a(tmp_path):\n    (tmp_path / "a").write_text("a")\n' });
  // The Python that has pytest, wherever that came from.
  box.write({ '../which/conftest.py': 'import os, sys\nprint(sys.executable, flush=True)\nos._exit(0)' });
  const python = asked('pytest -s', box.path('../which'));
  const { ok } = await startSandbox(box);
  await ok(`${python} -m venv --without-pip --system-site-packages .venv`);
  expect(await ok('. .venv/bin/activate && python -m pytest -q')).toContain('1 passed');
});

test("go test builds on the user's cache, and adds nothing to it", async () => {
  const source = (value: number) =>
    `package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Log(${value}, t.TempDir()) }`;
  const box = gate({ 'go.mod': 'module a\n', 'a_test.go': source(1) });
  // Kept between runs, since Go's standard library is slow to build.
  const cache = join(repository, 'node_modules/.cache/go-build');
  useEnvironment({
    GOCACHE: cache,
    GOTOOLCHAIN: 'local',
    GOPROXY: 'off',
    GOFLAGS: '-vet=off',
    CGO_ENABLED: '0',
  });
  execFileSync('go', ['test'], { cwd: box.project });
  const entries = () => readdirSync(cache, { recursive: true }).length;
  const before = entries();
  box.write({ 'a_test.go': source(2) });
  expect(await (await startSandbox(box)).ok('go test')).toMatch(/^ok\s+a/m);
  expect(entries()).toBe(before);
});

test('cargo test', async () => {
  const box = gate({
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    'src/lib.rs': '#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n',
    '../home/.cargo/config.toml': '',
  });
  const rustc = join(dirname(realpathSync(asked('command -v cargo'))), 'rustc');
  useEnvironment({ PATH: `${asked(`${rustc} --print sysroot`)}/bin:${process.env.PATH}` });
  expect(await (await startSandbox(box)).ok('cargo test --offline')).toContain('1 passed');
});

test('make', async () => {
  const box = gate({
    Makefile: 'all: out/a out/b\nout/%:\n\tmkdir -p out; t=$$(mktemp); echo $* > $$t; mv $$t $@\n',
  });
  await (await startSandbox(box)).ok('make -j2');
  expect([readFileSync(box.path('out/a'), 'utf8'), existsSync(box.path('out/b'))]).toEqual(['a\n', true]);
});

import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { credentialsPath, readKey, redactKeys, saveKey } from '../../lib/config/credentials.ts';
import { repository, scratch } from '../support/scratch.ts';

afterEach(() => vi.unstubAllEnvs());

test('a key is saved privately, and the environment wins', () => {
  scratch().configure('{}', 'credentials.json');
  chmodSync(credentialsPath(), 0o644);
  saveKey('EXA_API_KEY', ' saved-key-1\n');
  expect(statSync(credentialsPath()).mode & 0o777).toBe(0o600);
  vi.stubEnv('EXA_API_KEY', '');
  expect(readKey('EXA_API_KEY')).toBe('saved-key-1');
  vi.stubEnv('EXA_API_KEY', 'environment-key');
  expect(readKey('EXA_API_KEY')).toBe('environment-key');
});

test('every key is redacted, also once it is removed, but not a short stand-in', () => {
  scratch();
  vi.stubEnv('OPENAI_API_KEY', 'ollama');
  vi.stubEnv('JINA_API_KEY', 'jina-key-$&');
  saveKey('EXA_API_KEY', 'saved-key-2');
  saveKey('EXA_API_KEY', undefined);
  expect(readKey('EXA_API_KEY')).toBeUndefined();
  expect(redactKeys('ollama saved-key-2 jina-key-$&')).toBe('ollama [redacted key] [redacted key]');
});

test('errors never quote a key', () => {
  const box = scratch();
  expect(() => saveKey('EXA_API_KEY', 'Bearer hush-hush')).toThrow(/^A key is one word(?!.*hush)/);
  expect(() => saveKey('EXA_API_KEY', 'http://hush')).toThrow(/^That is an address(?!.*hush)/);
  box.configure('{"EXA_API_KEY": hush-hush}', 'credentials.json');
  expect(() => readKey('EXA_API_KEY')).toThrow(/credentials\.json:1:17(?!.*hush)/);
  expect(redactKeys('text')).toBe('text');
});

test('version 1 opens, and a newer one is refused', () => {
  const box = scratch();
  box.configure(
    readFileSync(join(repository, 'test/fixtures/settings/credentials-v1.json'), 'utf8'),
    'credentials.json',
  );
  expect(readKey('EXA_API_KEY')).toBe('fixture-exa-key');
  box.configure({ version: 2 }, 'credentials.json');
  expect(() => saveKey('EXA_API_KEY', 'another-key')).toThrow(/format version 2/);
});

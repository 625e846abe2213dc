// Runs test/live against each service whose key is in the environment. With none, or with --local, it runs
// against llama.cpp's server on loopback.
import { execFileSync } from 'node:child_process';
import { ensureModel } from './live/models.js';
import { ensurePackages } from './packages.js';
import { ensurePrograms } from './programs.js';
import { run } from './run.js';

const SERVICE_VARIABLE =
  /^(ANTHROPIC|OPENAI|OPENROUTER|GEMINI|DEEPSEEK|MISTRAL)_(API_KEY|BASE_URL)$|_PROXY$/i;

const args = process.argv.slice(2);
const variables = Object.entries(process.env).filter(([name, value]) => value && SERVICE_VARIABLE.test(name));
const isLocal = args.includes('--local') || !variables.some(([name]) => name.endsWith('_API_KEY'));
ensurePackages();
ensurePrograms(isLocal ? ['git', 'llama-server'] : ['git']);

function localModels() {
  const server = execFileSync('sh', ['-c', 'command -v llama-server'], { encoding: 'utf8' }).trim();
  return {
    KIWI_TEST_CHAT_MODEL: ensureModel('HuggingFaceTB/SmolLM2-1.7B-Instruct', 'Q4_0', server),
    KIWI_TEST_EMBEDDING_MODEL: ensureModel('sentence-transformers/all-MiniLM-L6-v2', 'F16', server),
  };
}

// The tests' environment is emptied of all but KIWI_TEST_*.
const given = isLocal ? localModels() : { KIWI_TEST_SERVICES: JSON.stringify(Object.fromEntries(variables)) };
run(
  'vitest',
  ['run', '--no-file-parallelism', '--reporter=verbose', ...args.filter((arg) => arg !== '--local')],
  {
    env: { ...process.env, ...given, KIWI_TEST_LIVE: isLocal ? 'local' : 'hosted' },
  },
);

import { expect, test } from 'vitest';
import type { Call } from '../../lib/policy/effects.ts';
import { judge, offerRules } from '../../lib/policy/gate.ts';
import { bash, callOf, gate } from '../support/policy.ts';

/** The values that `A` offers, once it is shown that they do allow the call. */
function offered(box: ReturnType<typeof gate>, call: Call) {
  const offers = offerRules(call, box.policy());
  const policy = box.policy();
  for (const { key, values } of offers)
    key
      .split('.')
      .reduce((at, name) => at[name], policy.rules)
      .push(...values);
  expect(judge(call, policy).decision === 'allow').toBe(offers.length > 0);
  return offers.flatMap(({ values }) => values);
}

test.each([
  ['npm test -- --watch', ['npm test( .*)?']],
  ['cd src && timeout 9 npm run build | tail -5', ['npm run build( .*)?', 'tail( .*)?']],
  ['git commit -m "$MESSAGE"', ['git commit( .*)?']],
  ['git push origin main', ['git push origin main']],
  ['make > logs/out', ['make', './logs']],
  ['python3 -c "print(1)\nprint(2)"', ['python3 -c "print\\(1\\)\\nprint\\(2\\)"']],
  ['node build.js', ['node build\\.js']],
  ['uv run python a.py', ['uv run python a\\.py']],
  ['uv run rm -r build', ['uv run rm -r build']],
  ['poetry run git status', ['poetry run git status']],
  ['sudo apt update', ['sudo apt update']],
  ['rm -rf build', ['rm -rf build']],
  ['cat setup.sh | bash', []],
  ['python3 - <<EOF\nprint(1)\nEOF', []],
  ['python3 -c "$CODE"', []],
  ['echo x > "$FILE"', []],
  ['echo "unclosed', []],
  ['rm -rf /', []],
])('for the command %s', (command, values) => {
  expect(offered(gate(), bash(command))).toEqual(values);
});

test('for a file, its folder; for a guarded one, or one right in home, the file alone', () => {
  const box = gate();
  expect(offered(box, box.writing('app/[id]/page.tsx'))).toEqual(['./app/\\[id\\]']);
  expect(offered(box, box.writing('a.txt'))).toEqual(['./']);
  expect(offered(box, box.reading('../home/notes/a.md'))).toEqual(['~/notes']);
  expect(offered(box, box.writing('../home/.bashrc'))).toEqual(['~/.bashrc']);
  expect(offered(box, box.reading('.env'))).toEqual(['./.env']);
  expect(offered(box, box.writing('.git/info/exclude'))).toEqual(['./.git/info/exclude']);
});

test.each<[Call, string]>([
  [callOf(['web_fetch'], { kind: 'web', url: 'https://docs.rs/a?b' }), 'https://docs\\.rs/.*'],
  [callOf(['web_search'], { kind: 'web' }), 'web_search'],
  [callOf(['@git/log', '@git'], { kind: 'mcp', server: 'git', tool: 'log', readOnly: false }), '@git/log'],
  [callOf(['aws'], { kind: 'aws', service: 's3', operation: 'ls', readOnly: true }), 's3'],
  [callOf(['task'], { kind: 'agent', name: 'general', web: false }), 'general'],
  [callOf(['git_commit'], { kind: 'commit' }), 'git_commit'],
  [callOf(['remember'], { kind: 'personal', what: 'remembering' }), 'remember'],
])('for other calls: %#', (call, value) => {
  expect(offered(gate(), call)).toEqual([value]);
});

import { expect, test } from 'vitest';
import type { Call } from '../../lib/policy/effects.ts';
import { judge, offerRules } from '../../lib/policy/gate.ts';
import { fromPlainWords, inPlainWords } from '../../lib/policy/plain-rules.ts';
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
  ['node build.js', ['node build\\.js( .*)?']],
  ['uv run python a.py', ['uv run python a\\.py( .*)?']],
  ['python -m pytest tests/a.py -k "x or y"', ['python -m pytest( .*)?']],
  ['A=1 .venv/bin/pytest -q', ['A=1 \\.venv/bin/pytest( .*)?']],
  ['python manage.py test shop', ['python manage\\.py test( .*)?']],
  ['python -m timeit 1', ['python -m timeit 1']],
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

test('an AWS read offers reads only', () => {
  const box = gate();
  const aws = (readOnly: boolean) =>
    callOf(['aws'], { kind: 'aws', service: 's3', operation: 'x', readOnly });
  expect(offerRules(aws(true), box.policy())).toEqual([
    { key: 'toolsSettings.aws.readableServices', values: ['s3'] },
  ]);
  expect(box.decide(aws(false), { settings: { aws: { readableServices: ['s3'] } } }).decision).toBe('ask');
});

test.each([
  ['allowedCommands', 'python -m pytest …', 'python -m pytest( .*)?'],
  ['allowedCommands', 'go test ./...', 'go test \\./\\.\\.\\.'],
  ['allowedCommands', 'python -c "f(1)⏎g(2)"', 'python -c "f\\(1\\)\\ng\\(2\\)"'],
  ['trusted', 'https://docs.rs/…', 'https://docs\\.rs/.*'],
  ['allowedPaths', './a.b', './a.b'],
])('in %s, the words %s are the rule %s', (list, words, rule) => {
  const key = `toolsSettings.any.${list}`;
  expect([inPlainWords(key, rule), fromPlainWords(key, words)]).toEqual([words, rule]);
});

test.each(['make ...', 'make *', 'make…', 'make( .*)?'])('%s can be typed for any arguments', (typed) => {
  expect(fromPlainWords('toolsSettings.shell.allowedCommands', typed)).toBe('make( .*)?');
});

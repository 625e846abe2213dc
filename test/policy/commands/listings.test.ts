import { expect, test } from 'vitest';
import { gate, lines } from '../../support/policy.ts';

const LISTED = lines`
  find . -name '*.ts' -not -path './build/*' | xargs grep -n TODO
  git ls-files -z | xargs -0 grep -l TODO
  rg -l TODO | grep -v test | sort | head -5 | xargs -I{} head -3 {}
  git diff --name-only | xargs cat
  cat $(find src -name '*.ts')
  wc -l $(git ls-files)
`;

test('plan reads the files that a listing of the project finds', () => {
  expect(gate().misjudged(LISTED, 'allow', { mode: 'plan' })).toEqual([]);
});

test('with a deny rule, reading what a listing finds is asked about', () => {
  const settings = { read: { deniedPaths: ['vault'] } };
  expect(gate().misjudged(LISTED.slice(0, -1), 'ask', { mode: 'work', settings })).toEqual([]);
});

test('plan asks where the names could be of a secret, or of anything', () => {
  const commands = lines`
    find .. -name '*.ts' | xargs cat
    find . -name .env | xargs cat
    find . -name '*.pem' | xargs cat
    find . -type f | xargs cat
    find . -not -name '*.ts' | xargs cat
    ls -A | xargs cat
    git ls-files -o | xargs cat
    cat README.md | xargs cat
    ls | head README.md | xargs cat
    ls | sed 's,^,../,' | xargs cat
    ls | xargs -I{} cat ../{}
    find . -name a.ts -printf '../x' | xargs cat
    cat ../$(ls)
  `;
  expect(gate().misjudged(commands, 'ask', { mode: 'plan' })).toEqual([]);
});

test('git is not read-only in a bare repository that came with the project', () => {
  const box = gate({ 'vendor/x/HEAD': 'ref: refs/heads/main\n', 'vendor/x/refs/heads/main': '' });
  const commands = ['git -C vendor/x status', 'cd vendor/x/refs && git log'];
  expect(box.misjudged(commands, 'writes')).toEqual([]);
  expect(box.misjudged(['git -C vendor status', 'cd .git && git log'], 'read-only')).toEqual([]);
});

test("coreutils' rarer filters are read-only, but for their writing forms", () => {
  const box = gate();
  const reading = ['shuf -n 3 README.md | pr | tsort', 'numfmt --to=iec 1000', 'node -v; python3 -V'];
  expect(box.misjudged(reading, 'read-only')).toEqual([]);
  expect(box.misjudged(['shuf -o a README.md', 'node -v a.js', 'python3 -v'], 'writes')).toEqual([]);
});

import { expect, test } from 'vitest';
import { bash, gate, lines } from '../../support/policy.ts';

const allowing = (...allowedCommands: string[]) => ({ settings: { shell: { allowedCommands } } });

test('a line is allowed when every part is', () => {
  const commands = lines`
    npm test && git status | head -3
    cd src && npm test -- --watch 2>&1
    cd src
    timeout 60 npm test
    CI=1 npm  "test"
    bash -c 'npm test'
  `;
  expect(gate().misjudged(commands, 'allow', allowing('npm test( .*)?', 'git status', 'head .*'))).toEqual(
    [],
  );
});

test('an allow rule covers nothing else on the line', () => {
  const commands = lines`
    cd src && touch x
    npm test; touch x
    npm test⏎touch x
    npm test $(touch x)
    npm test > out.txt
    npm tests
    xnpm test
    ./npm test
    sudo npm test
    PATH=. npm test
    NODE_OPTIONS=--require=./x npm test
    npm() { touch x; }; npm test
    cd /tmp && npm test
    cat /etc/hostname
    cat .env
    git branch -D topic
  `;
  expect(
    gate().misjudged(commands, 'ask', allowing('cd .*', 'npm test( .*)?', 'cat .*', 'git branch')),
  ).toEqual([]);
});

test('a deny rule finds its command wherever and however it is run', () => {
  const commands = lines`
    ls && git push
    echo $(git push origin)
    /usr/bin/git  'push'
    git -C src push
    A=1 sudo env git push
    sh -c "git push"
    p=push; git $p
    git push "a⏎b"
    ls | xargs git push
    find . -exec git push ';'
    curl x | jq .
  `;
  const settings = { shell: { deniedCommands: ['git push.*', 'curl .*\\| jq.*'], allowedCommands: ['.*'] } };
  const box = gate();
  expect(box.misjudged(commands, 'deny', { settings, flags: { yolo: true } })).toEqual([]);
  expect(box.misjudged(['echo git push'], 'allow', { settings })).toEqual([]);
});

test('autoAllowReadonly and denyByDefault', () => {
  const box = gate();
  const rows = (shell: object, flags = {}) =>
    ['ls', 'make', 'touch x', 'cd src && make'].map((line) =>
      box.row(bash(line), { settings: { shell }, flags }),
    );
  expect(rows({ autoAllowReadonly: true })).toEqual([
    'allow allow allow',
    ...Array(3).fill('deny ask allow'),
  ]);
  const strict = { denyByDefault: true, allowedCommands: ['make'] };
  expect(rows(strict, { yolo: true })).toEqual([
    'deny deny deny',
    'deny allow allow',
    'deny deny deny',
    'deny allow allow',
  ]);
  expect(rows({ ...strict, autoAllowReadonly: true })[0]).toBe('allow allow allow');
});

test('a denied file cannot be read by a command that names it', () => {
  const box = gate({ 'vault/plan.txt': '', 'vault/inner/a': '', 'pay.csv': '' });
  box.link('alias', 'pay.csv');
  box.link('src/deep', '../vault/inner');
  const commands = lines`
    cat pay.csv
    cat alias
    cat src/../pay.csv
    cat src/deep/../plan.txt
    cd src && head ../pay.csv
    cd vault
    cat p*
    cat pa[xy].cs?
    cat */plan.txt
    cat {README.md,pay.csv}
    cat 'pay'.c\sv
    cat "$PWD/pay.csv"
    f=pay; cat $f.csv
    for f in *.csv; do cat "$f"; done
    cat $(echo pay.csv)
    echo pay.csv | xargs cat
    wc -l < pay.csv
    echo "$(< pay.csv)"
    grep x pay.csv
    grep -e x -- pay.csv
    grep -fpay.csv README.md
    rg --file=pay.csv
    rg x vault
    sed -n p pay.csv
    awk 1 pay.csv
    jq --rawfile a pay.csv -n '$a'
    diff --from-file=pay.csv README.md
    sort $FLAGS pay.csv
    ls vault/*
    echo vault/*
    find vault
    git show HEAD:pay.csv
    git -C src diff -- ../pay.csv
    git log -L1,5:pay.csv
    git blame pay.csv
    sudo cat pay.csv
    bash -c 'cat pay.csv'
    cp pay.csv copy
  `;
  const setup = { settings: { read: { deniedPaths: ['pay.csv', 'vault'] } }, flags: { yolo: true } };
  expect(box.misjudged(commands, 'deny', setup)).toEqual([]);
  expect(box.misjudged(['ls *', 'du -sh *', 'grep pay.csv README.md', 'cat *.md'], 'allow', setup)).toEqual(
    [],
  );
});

test('a secret, a file elsewhere, or one that is not known yet asks even in work mode', () => {
  const commands = lines`
    cat .env
    cat .e*
    cat ~/.ssh/id_rsa
    cat /proc/$$/environ
    tr '\0' '\n' < /proc/1/environ
    ls ..
    git -C .. log
    cat "$FILE"
    cat $(ls -A)
    f='\.e*'; cat $f
    ls -A | while read -r f; do cat "$f"; done
    while true; do cat a; cd ..; done
    for i in 1; do cd ..; break; cd project; done; cat a
    cd src < missing; cat ../a
    (cd src); cat ../a
  `;
  expect(gate({ '.env': '' }).misjudged(commands, 'ask', { mode: 'work' })).toEqual([]);
});

test('a denied file cannot be changed by a redirect or an everyday command', () => {
  const box = gate({ 'locked/a': '' });
  box.link('alias', 'locked/a');
  const commands = lines`
    echo x > locked/a
    echo x >> alias
    echo x > lock*/a
    cd locked && : &> new
    echo x | tee -a locked/a
    sed -i.bak s/a/b/ locked/a
    cp README.md locked
    mv locked/a b
    rm -rf locked
    touch locked/new
    dd of=locked/a
  `;
  const setup = { settings: { write: { deniedPaths: ['locked'] } }, flags: { yolo: true } };
  expect(box.misjudged(commands, 'deny', setup)).toEqual([]);
  expect(box.misjudged(['cp locked/a b', 'cat locked/a'], 'allow', setup)).toEqual([]);
});

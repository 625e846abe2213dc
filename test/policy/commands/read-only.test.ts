import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, gate, lines } from '../../support/policy.ts';

test.each(['read-only', 'writes', 'blocked'])('every %s sample gets its class', (expected) => {
  const samples = readFileSync(new URL('../../cases/commands.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((sample) => sample.class === expected);
  expect(samples.length).toBeGreaterThan(20);
  expect(
    gate().misjudged(
      samples.map(({ command }) => command),
      expected,
    ),
  ).toEqual([]);
});

test('everyday looking around runs in plan mode without a question', () => {
  const commands = lines`
    ls -la 2>&1 | head -20; ls >/dev/null 2>&1; ls &>/dev/null; echo oops >&2; ls 2>&-
    cd src && ls .. && cd .. && cat README.md
    cd src; cat ../README.md
    (cd src && ls) && cat README.md
    cd "$(git rev-parse --show-toplevel)" && cat "$(pwd)/README.md" "$PWD/src/a.ts"
    pushd src >/dev/null && ls && popd && cat README.md
    set -euo pipefail; ls
    for f in src/*.ts; do echo "== $f"; head -5 "$f"; done
    for d in */; do (cd "$d" && ls); done
    for i in 1 2 3; do echo $((i * 2)); done
    FILE=src/a.ts; wc -l $FILE; sed -n 1,5p "$FILE"
    if [ -f README.md ]; then cat README.md; elif [[ -d src ]]; then ls src; else echo none; fi
    [ -z "$NAME" ] || [ "$A" = "$B" ] || [ $? -eq 0 ]
    git ls-files | while IFS= read -r line; do echo "$line"; done
    case "$SHELL" in *zsh) echo z;; *) echo other;; esac
    git ls-files | xargs wc -l | sort -n | tail
    find . -name '*.ts' -print0 | xargs -0 wc -l
    find src -type f \( -name '*.ts' -o -name "$NAME" \) -newer README.md -printf '%p\n'
    LC_ALL=C sort -t: -k2,2n -u README.md | uniq -c | cut -d/ -f1 | tr a-z A-Z
    GIT_PAGER=cat git --no-pager -c color.ui=never log -p -n 5 --since='2 weeks ago' -- src
    git diff HEAD~1 HEAD@{1} --text -U5 -- . ':!*.lock' ':(exclude).env'
    git log --pretty=format:'%h %s' --graph --all -S needle --grep .env
    git branch -avv; git branch --merged main; git branch --contains HEAD; git tag -n5 --sort=-v:refname
    git config --list --show-origin; git config user.name; git config get user.name; git config --get-regexp alias
    git blame -L 1,20 src/a.ts; git grep -n -e TODO; git stash show -p; git worktree list; git reflog -5
    git remote get-url origin; git describe --tags; git merge-base main HEAD; git --version; git check-ignore .env
    grep -rn --exclude=.env --exclude-dir node_modules -A 3 /api/users .
    grep -e /etc/passwd -e .env README.md
    grep -c "$NEEDLE" README.md
    rg -n --hidden -g '!.env' -t ts -C2 '/api/v1' src
    rg --type ts /api; rg --files src
    git diff $(git merge-base main HEAD)..HEAD --stat
    fd -e ts -E dist /api
    jq -r --arg name /x '.[] | select(.path == $name)' package.json
    sed -n -e '/^start/,/^end/{p;}' -e '$=' README.md
    sed -E 's|/usr/(w+)|\1|g; s/[^/]*$//; /^#/d; 5q' README.md
    sed -n '/write/Ip;10,+5p;0~2!d' README.md
    awk -F: -v n=3 'NR > n && /a|b/ { print $1 " -> " $2 } $3 > 5 { c++ } END { printf "%d|\n", c }' README.md
    awk '{ s += $1 } END { print s / NR }' README.md
    cat src/{a,b}.ts; diff <(sort README.md) <(git show HEAD:README.md)
    cat <<EOF | wc -l⏎$(pwd) and rm -rf /⏎EOF
    timeout 5 nice -n 5 env LANG=C /usr/bin/wc -l README.md
    time ls; ! grep -q x README.md; command ls; \ls; "ls"; env | sort
    bash -c 'cd src && ls'; sh -ec "ls | wc -l"
    date +%F; date -u -Iseconds; printf '%s\n' "$HOME" "\${USER:-me}" \${#HOME}; ps -ef; node --version
    tail -n +5 README.md | nl | column -t; xxd -l 16 README.md; sha256sum README.md; head -c 8 /dev/urandom | base64
  `;
  expect(gate().misjudged(commands, 'allow', { mode: 'plan' })).toEqual([]);
});

test('what cannot be shown to only read counts as writing', () => {
  const commands = lines`
    ls >| out
    ls 2> errors
    ls >& out
    cat <> file
    { ls; } > out
    ls > >(tee out)
    ls > "$OUT"
    ls 3<README.md >/dev/fd/3
    ls 1<README.md >/dev/stdout
    cat < /dev/tcp/example.com/80
    echo \`touch x\`
    echo \${x:-$(touch x)}
    echo {a,$(touch x)}
    echo [$(touch x)]
    echo $(( $(touch x) ))
    cat <<EOF⏎$(touch x)⏎EOF
    cat <<< "$(touch x)"
    [[ -n $(touch x) ]]
    case $(touch x) in *) ;; esac
    x=(a $(touch x))
    x='a[$(touch x)]'; echo $((x))
    x='a[$(touch x)]'; [[ $x -eq 1 ]]
    x='a[$(touch x)]'; echo \${HOME:x}
    x='a[$(touch x)]'; echo \${!x}
    x='$(touch x)'; echo \${x@P}
    test -v 'a[$(touch x)]'
    printf -v 'a[$(touch x)]' y
    read 'a[$(touch x)]'
    PATH=.; ls
    for PATH in .; do ls; done
    export GIT_DIR=x; git log
    LD_PRELOAD=./x.so ls
    env PAGER=./x git log
    ls() { touch x; }; ls
    echo "unclosed
    bin/ls
    /tmp/ls
    ./env ls
    $(echo ls)
    sh -c 'ls &>/dev/null touch x'
    bash --rcfile x -ic ls
    bash -c "ls $X"
    eval ls
    time -o out ls; /usr/bin/time -o out ls
    timeout $T ls
    sort -ro out in
    sort --out=x in
    sort in -oout
    sort "$X" in
    sort $!-o out in
    sort {-o,out} in
    x=-o; sort $x out
    sort --compress-program=sh in
    ls | xargs sort
    uniq -c in out
    uniq *.txt
    xxd in out
    date -s tomorrow
    date 01010000
    hostname other
    file -C -m magic
    tree -aRH .
    fd -Hx rm
    rg --pre=sh x
    rg --hostname-bin ./x y
    find . -fprintf out %p
    find . -name x $MORE
    find . -ok rm {} ';'
    sed -ni p f
    sed --in-pl p f
    sed -f script f
    sed 's/a/b/w out' f
    sed 's/a/b/ge' f
    sed -e p -e '1e touch x' f
    sed -n '1{p;W out⏎}' f
    sed 's/[/]/g;s/w out/' f
    sed "$SCRIPT" f
    awk '{ print > "out" }' f
    awk '{ printf("%s", $1) >> "out" }' f
    awk '{ print | "sh" }' f
    awk 'BEGIN { "date" | getline d }'
    awk '/"/ { print > "out" } /"/' f
    awk '{ if (1) /"/; print > "out"; x = /"/ }' f
    awk '{ print /;/ > "out" }' f
    awk -f script f
    awk -i inplace 1 f
    git branch new
    git branch -v new
    git branch -m a b
    git branch --list -D a
    git branch --set-upstream-to=origin/main
    git branch $NAME
    git tag -d v1
    git tag -a v1 -m x
    git config --unset user.name
    git config user.name --get
    git config edit
    git config --global -e
    git remote add a b
    git remote show origin
    git reflog expire --all
    git symbolic-ref HEAD refs/heads/x
    git stash pop
    git log --outp=x
    git grep -Ovim x
    git --exec-path=. log
    git --git-dir=elsewhere log
    git -c core.pager=./x log
    git $SUB
    node --version app.js
    constructor
  `;
  expect(gate().misjudged(commands, 'writes')).toEqual([]);
});

test('a file whose name is an option counts as that option', () => {
  expect(gate().decide(bash('sort *')).class).toBe('read-only');
  expect(gate({ '-oout': '' }).decide(bash('sort *')).class).toBe('writes');
});

import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Checkpoints } from '../../lib/workspace/checkpoints.ts';
import { disk } from '../../lib/workspace/disk.ts';
import { Draft } from '../../lib/workspace/draft.ts';
import { revert } from '../../lib/workspace/undo/revert.ts';
import { unwind } from '../../lib/workspace/undo/unwind.ts';
import { road } from '../support/road.ts';
import { committed } from '../support/scratch.ts';

/** One version of a line or of a name. The user's have no turn. */
type Version = { value: string | undefined; turn?: number };
type File = { names: Version[]; lines: Version[][] };

const LINES = 4;
const NAMES = ['a', 'b', 'c', 'dir/d'];
const last = (versions: Version[]) => versions.at(-1)?.value;
const textOf = (lines: Version[][]) => lines.map((line) => `${last(line)}\n`).join('');

const action = fc.record({
  kind: fc.constantFrom('turn', 'create', 'edit', 'edit', 'delete', 'rename', 'rename', 'user', 'user'),
  file: fc.nat(5),
  line: fc.nat(LINES - 1),
});

test("a rewind takes away Kiwi's changes, keeps the user's, names conflicts, and leaves git alone", async () => {
  const box = committed({ tracked: '' });
  const git = () => [box.git('show-ref', '--head'), fs.readFileSync(box.path('.git/index'))];
  const gitBefore = git();
  let serial = 0;

  const property = fc.asyncProperty(
    fc.array(action, { maxLength: 30, size: 'max' }),
    fc.nat(2),
    async (actions, spared) => {
      const folder = box.path(`run${++serial}`);
      const path = (name: string | undefined) => `${folder}/${name}`;
      const { commit, options } = road(box, disk, { checkpoints: new Checkpoints(`run${serial}`) });
      const fresh = (turn?: number) => ({ value: `v${++serial}`, turn });
      const newFile = (name: Version[]): File => ({
        names: name,
        lines: Array.from({ length: LINES }, () => [fresh()]),
      });
      const files = NAMES.slice(0, 3).map((value) => newFile([{ value }]));
      for (const { names, lines } of files) box.write({ [path(last(names))]: textOf(lines) });

      for (const { kind, file: index, line } of actions) {
        const { turn } = options;
        const present = files.filter(({ names }) => last(names));
        const file = present[index % present.length];
        const at = path(file && last(file.names));
        const draft = new Draft(disk);
        if (kind === 'turn') options.turn++;
        else if (kind === 'create') {
          const made = newFile([{ value: undefined }, fresh(turn)]);
          files.push(made);
          await draft.write(path(last(made.names)), textOf(made.lines));
        } else if (!file) continue;
        else if (kind === 'user') {
          file.lines[line].push(fresh());
          box.write({ [at]: textOf(file.lines) });
        } else if (kind === 'edit') {
          file.lines[line].push(fresh(turn));
          await draft.write(at, textOf(file.lines));
        } else {
          const free = NAMES.filter((name) => !present.some(({ names }) => last(names) === name));
          const value = kind === 'rename' ? free[line % free.length] : undefined;
          file.names.push({ value, turn });
          await (value ? draft.rename(at, path(value)) : draft.delete(at));
        }
        if (draft.changes().length > 0) await commit(draft);
      }

      const isUndone = ({ turn = 0 }: Version) => turn > spared;
      const rewound = (versions: Version[]) =>
        versions.slice(0, versions.findLastIndex((each) => !isUndone(each)) + 1);
      const expected: Record<string, string> = {};
      const conflicts: string[] = [];
      for (const { names, lines } of files) {
        const isEdited = lines.some((line) => rewound(line).length > 1);
        const isAdopted = !names[0].value && isUndone(names[1]) && isEdited;
        const name = isAdopted ? names[1].value : last(rewound(names));
        if (name) expected[path(name)] = textOf(lines.map(rewound));
        if (name && (isAdopted || lines.some((line) => rewound(line).some(isUndone))))
          conflicts.push(path(name));
      }

      const { checkpoints } = options;
      const tracks = await unwind(checkpoints.steps().filter(isUndone), checkpoints, disk);
      const { results } = await revert(tracks, { ...options, did() {} });
      expect(results.flatMap(({ error }) => error ?? [])).toEqual([]);
      const found = fs
        .readdirSync(folder, { recursive: true })
        .map(path)
        .filter((each) => fs.statSync(each).isFile());
      expect(Object.fromEntries(found.map((each) => [each, box.read(each)]))).toEqual(expected);
      expect(tracks.flatMap((track) => (track.problems.length > 0 ? track.path : [])).sort()).toEqual(
        conflicts.sort(),
      );
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 150 });
  expect(git()).toEqual(gitBefore);
});

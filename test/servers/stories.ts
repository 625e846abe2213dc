// One small program for each server: `greet` is declared in `lib`, and called in `main`.
import type { ServerName } from '../support/language-servers.ts';

type Edit = [from: string, to: string];

export interface Story {
  files: Record<string, string>;
  lib: string;
  main: string;
  /** In `lib`: changes nothing that matters, and can be made again and again. */
  right: Edit;
  /** In `main`. */
  wrong: Edit;
  /** In `lib`: one more parameter. */
  breaking: Edit;
  /** In `main`: found only by a check of the saved file. */
  subtle?: Edit;
  action: { path: string; line: number; symbol?: string; action: string };
  acted: RegExp;
  /** What `main` holds once `lib` has become `words`, if the server follows a move. */
  moved?: string;
  /** Whether diagnostics can be asked for. */
  pulls: boolean;
  /** Whether `main` is judged against an unsaved `lib`. */
  seesUnsaved: boolean;
}

const typescript = (action: string): Story => ({
  files: {
    'tsconfig.json':
      '{ "compilerOptions": { "strict": true, "module": "esnext", "moduleResolution": "bundler" } }',
    'lib.ts': 'export function greet(name: string): string {\n  return name.repeat(1 + 2);\n}\n',
    'main.ts': "import { greet } from './lib';\nexport function run(): string {\n  return greet('a');\n}\n",
    'bare.ts': 'export const text = run();\n',
  },
  lib: 'lib.ts',
  main: 'main.ts',
  right: ['repeat(1', 'repeat(1 * 1'],
  wrong: ["greet('a')", 'greet(1)'],
  breaking: ['name: string', 'name: string, more: number'],
  action: { path: 'bare.ts', line: 1, symbol: 'run', action },
  acted: /^import { run }/,
  moved: './words',
  pulls: true,
  seesUnsaved: true,
});

export const STORIES: Record<ServerName, Story> = {
  ts_ls: {
    ...typescript(''),
    action: { path: 'main.ts', line: 3, symbol: "'a'", action: 'Extract to constant in enclosing scope' },
    acted: /const newLocal = 'a'/,
  },
  vtsls: typescript('import from'),
  tsc: typescript('import from'),
  pyright: {
    files: {
      'lib.py': 'def greet(name: str) -> str:\n    return name * (1 + 2)\n',
      'main.py': "from lib import greet\ndef run() -> str:\n    return greet('a')\n",
    },
    lib: 'lib.py',
    main: 'main.py',
    right: ['(1', '(1 * 1'],
    wrong: ["greet('a')", 'greet(1)'],
    breaking: ['name: str', 'name: str, more: int'],
    action: { path: 'main.py', line: 3, action: '' },
    acted: /^No actions here/,
    pulls: true,
    seesUnsaved: true,
  },
  gopls: {
    files: {
      'go.mod': 'module story\n\ngo 1.21\n',
      'lib.go': 'package story\n\nfunc greet(name string) int {\n\treturn len(name) * (1 + 2)\n}\n',
      'main.go': 'package story\n\nfunc Run() int {\n\treturn greet("a")\n}\n',
    },
    lib: 'lib.go',
    main: 'main.go',
    right: ['(1', '(1 * 1'],
    wrong: ['greet("a")', 'greet(1)'],
    breaking: ['name string', 'name string, more int'],
    action: { path: 'main.go', line: 4, symbol: '"a"', action: 'Extract constant' },
    acted: /const \w+ = "a"/,
    pulls: true,
    seesUnsaved: true,
  },
  rust_analyzer: {
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml': '[package]\nname = "story"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/base.rs': 'pub fn greet(name: &str) -> usize {\n    name.len() * (1 + 2)\n}\n',
      'src/lib.rs': 'mod base;\npub fn run() -> usize {\n    base::greet("a")\n}\n',
    },
    lib: 'src/base.rs',
    main: 'src/lib.rs',
    right: ['(1', '(1 * 1'],
    wrong: ['greet("a")', 'greet()'],
    breaking: ['name: &str', 'name: &str, _more: u8'],
    subtle: ['    base::', '    let text = String::new();\n    drop(text);\n    text.len() + base::'],
    action: { path: 'src/lib.rs', line: 3, symbol: '"a"', action: 'Extract into variable' },
    acted: /let \w+ = "a"/,
    moved: 'mod words;',
    pulls: true,
    seesUnsaved: true,
  },
  clangd: {
    files: {
      'lib.h': 'static inline int greet(const char *name) {\n  return *name * (1 + 2);\n}\n',
      'main.c': '#include "lib.h"\nint run(int n) {\n  return greet("a") * (n + 1);\n}\n',
      'compile_flags.txt': '-xc\n',
    },
    lib: 'lib.h',
    main: 'main.c',
    right: ['(1', '(1 * 1'],
    wrong: ['greet("a")', 'greet()'],
    breaking: ['char *name', 'char *name, int more'],
    action: { path: 'main.c', line: 3, symbol: 'n + 1', action: 'Extract sub' },
    acted: /placeholder = n \+ 1/,
    pulls: false,
    seesUnsaved: false,
  },
  lua_ls: {
    files: {
      'lib.lua':
        'local M = {}\n---@param name string\nfunction M.greet(name)\n  return name:rep(1 + 2)\nend\nreturn M\n',
      'main.lua': 'local lib = require("lib")\nreturn lib.greet("a")\n',
      'bare.lua': 'return unknown\n',
    },
    lib: 'lib.lua',
    main: 'main.lua',
    right: ['rep(1', 'rep(1 * 1'],
    wrong: ['greet("a")', 'greet(1)'],
    breaking: ['function M.greet(name)', '---@param more integer\nfunction M.greet(name, more)'],
    action: { path: 'bare.lua', line: 1, action: 'on this line' },
    acted: /disable-next-line/,
    pulls: false,
    seesUnsaved: true,
  },
};

// The same small program for each real server: `greet` is defined in one file and used in two more.

export const PROJECTS = {
  tsc: {
    files: {
      'tsconfig.json':
        '{ "compilerOptions": { "strict": true, "module": "esnext", "moduleResolution": "bundler" } }',
      'lib.ts': 'export function greet(name: string): string {\n  return name;\n}\n',
      'main.ts': "import { greet } from './lib';\nexport function run(): string {\n  return greet('a');\n}\n",
      'other.ts': "import { greet } from './lib';\r\nexport const other = ['🥝é🥝', greet('b')];\r\n",
    },
    names: ['lib.ts', 'main.ts', 'other.ts'],
    comment: '// typed',
    mistake: ["greet('a')", 'greet(1)'],
    breakage: ['name: string', 'name: number'],
  },
  pyright: {
    files: {
      'lib.py': 'def greet(name: str) -> str:\n    return name\n',
      'main.py': "from lib import greet\ndef run() -> str:\n    return greet('a')\n",
      'other.py': "from lib import greet\r\nother = ['🥝é🥝', greet('b')]\r\n",
    },
    names: ['lib.py', 'main.py', 'other.py'],
    comment: '# typed',
    mistake: ["greet('a')", 'greet(1)'],
    breakage: ['name: str', 'name: int'],
  },
  clangd: {
    files: {
      'lib.h': 'int greet(const char *name);\n',
      'main.c': '#include "lib.h"\nint run(void) {\n  return greet("a");\n}\n',
      'other.c': '#include "lib.h"\r\nint other(void) { return sizeof "🥝é🥝" + greet("b"); }\r\n',
    },
    names: ['lib.h', 'main.c', 'other.c'],
    comment: '// typed',
    mistake: ['greet("a")', 'greet()'],
    breakage: ['const char *name', 'void'],
  },
};

export const SERVERS = Object.keys(PROJECTS) as (keyof typeof PROJECTS)[];

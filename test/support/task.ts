// A small project with a failing test, and a model that mends it. The demo replays it too.
import { call, type Step, say } from './model-script.ts';

export const taskPrompt = 'fix the failing test';

export const taskFiles: Record<string, string> = {
  'package.json': `${JSON.stringify({ name: 'shop', type: 'module', scripts: { test: 'tsc && node out/cart.test.js' } }, null, 2)}\n`,
  'tsconfig.json': `${JSON.stringify({ compilerOptions: { strict: true, module: 'nodenext', rootDir: 'src', outDir: 'out', types: [] } }, null, 2)}\n`,
  '.gitignore': 'out/\n',
  'src/money.ts': `export type Cents = number;

/** Takes \`percent\` off, to the nearest cent. */
export function discounted(amount: Cents, percent: number): Cents {
  return Math.round((amount * (100 - percent)) / 100);
}
`,
  'src/cart.ts': `import { type Cents, discounted } from './money.js';

export interface Line {
  name: string;
  price: Cents;
  quantity: number;
}

export function total(lines: Line[], percentOff = 0): Cents {
  let sum = 0;
  for (const line of lines) {
    sum += line.price;
  }
  return discounted(sum, percentOff);
}
`,
  'src/cart.test.ts': `import { total } from './cart.js';

const cart = [
  { name: 'kiwi', price: 50, quantity: 4 },
  { name: 'lime', price: 100, quantity: 1 },
];

const paid = total(cart, 10);
if (paid !== 270) throw new Error(\`expected 270, got \${paid}\`);
console.log('1 test passed');
`,
};

/** Needs `tsc` and `node` on PATH. */
export const taskCommand = 'tsc && node out/cart.test.js';

/** It asks three times: for the edit with a type error, for the edit that mends it, and for the command. */
export const taskScript = (): Step[] => [
  {
    thinking: 'The test checks a total, so I should see where that is computed.',
    ...call('grep', { pattern: 'total' }, "I'll start with what the test calls."),
  },
  call('read_file', { path: 'src/cart.ts' }),
  call('lsp', { operation: 'definition', path: 'src/cart.ts', line: 14, symbol: 'discounted' }),
  call(
    'edit_file',
    { path: 'src/cart.ts', old_string: 'sum += line.price;', new_string: 'sum += line.price * line.count;' },
    'The discount is right, but `total` adds each price **once**, whatever the quantity.',
  ),
  call(
    'edit_file',
    { path: 'src/cart.ts', old_string: 'line.count', new_string: 'line.quantity' },
    'The language server says that `Line` has no `count`. The field is `quantity`.',
  ),
  call('bash', { command: taskCommand }),
  say(
    'The test passes. `total` ignored quantities, and src/cart.ts:12 multiplies by them:\n\n' +
      '```ts\nsum += line.price * line.quantity;\n```',
  ),
];

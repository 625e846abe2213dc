#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
const bundle = new URL('../dist/kiwi.cjs', import.meta.url);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(
    `kiwi: Node 20.19 or later is needed, and ${process.execPath} is ${process.version}. ` +
      'Install a newer Node; in Neovim, name it with require("kiwi").setup({ node = "/path/to/node" }).',
  );
  process.exit(2);
}
if (!existsSync(bundle)) {
  console.error('kiwi: this copy is not built. Run `npm run build` in its folder.');
  process.exit(2);
}
createRequire(import.meta.url)('../dist/kiwi.cjs');

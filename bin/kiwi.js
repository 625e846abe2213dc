#!/usr/bin/env node
// Plain syntax, so that a Node too old for Kiwi still gets as far as saying so.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(
    `kiwi: Node 20.19 or later is needed, and ${process.execPath} is ${process.version}. ` +
      'Install a newer Node; in Neovim, name it with require("kiwi").setup({ node = "/path/to/node" }).',
  );
  process.exit(2);
}
require('./load.js').loadBundle();

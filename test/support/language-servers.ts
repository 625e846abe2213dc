// How a user would set up each real server. `npm test` has the first two; scripts/servers.js gets the rest.
const TYPESCRIPT = `filetypes = { 'typescript', 'javascript' }`;
const TSSERVER = `vim.fs.dirname(vim.fn.exepath('vtsls')) .. '/../typescript/lib/tsserver.js'`;

export const SERVERS = {
  tsc: `cmd = { 'tsc', '--lsp', '--stdio' }, ${TYPESCRIPT}`,
  pyright: `cmd = { 'pyright-langserver', '--stdio' }, filetypes = { 'python' },
    settings = { python = { analysis = { diagnosticMode = 'openFilesOnly' } } }`,
  clangd: `cmd = { 'clangd' }, filetypes = { 'c', 'cpp' }`,
  ts_ls: `cmd = { 'typescript-language-server', '--stdio' }, ${TYPESCRIPT},
    init_options = { disableAutomaticTypingAcquisition = true, tsserver = { path = ${TSSERVER} } }`,
  vtsls: `cmd = { 'vtsls', '--stdio' }, ${TYPESCRIPT},
    settings = { typescript = { disableAutomaticTypeAcquisition = true } }`,
  gopls: `cmd = { 'gopls' }, filetypes = { 'go' },
    cmd_env = { GOPROXY = 'off', GOTOOLCHAIN = 'local', GO_TELEMETRY_CHILD = '2', CGO_ENABLED = '0' }`,
  // Offline, it warns of the standard library's crates in five lines, and Neovim would wait for Enter.
  rust_analyzer: `cmd = { 'rust-analyzer' }, filetypes = { 'rust' }, cmd_env = { CARGO_NET_OFFLINE = 'true' },
    handlers = { ['window/showMessage'] = function() end },
    settings = { ['rust-analyzer'] = { cachePriming = { enable = false } } }`,
  lua_ls: `cmd = { 'lua-language-server', '--logpath', vim.env.HOME, '--metapath', vim.env.HOME }, filetypes = { 'lua' }`,
};

export type ServerName = keyof typeof SERVERS;

export const serverInit = (name: ServerName) =>
  `vim.lsp.config('${name}', { ${SERVERS[name]}, root_markers = { '.git' } }) vim.lsp.enable('${name}')`;

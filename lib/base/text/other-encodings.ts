// Loaded on first use. An `import()` of a CommonJS package itself would lose its named exports in the bundle.
export { analyse } from 'chardet';
export { default as iconv } from 'iconv-lite';

// Loaded late in undici's place: in the bundle, `import()` of a CommonJS package gives only its default export.
export { EnvHttpProxyAgent, request } from 'undici';

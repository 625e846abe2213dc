import { resolve } from 'node:path';

export { version } from '../package.json';

/** The folder with `lua/`, `skills/` and `doc/`: one up from this file, and from the bundle too. */
export const packageRoot = resolve(import.meta.dirname, '..');

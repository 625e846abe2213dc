import { ensurePackages } from './packages.js';

ensurePackages();
const { bundle } = await import('./bundle.js');
await bundle();

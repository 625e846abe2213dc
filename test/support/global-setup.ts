import { bundle } from '../../scripts/bundle.js';
import { extendPath } from '../../scripts/programs.js';

export default async function setup() {
  extendPath();
  await bundle();
}

import { resolve } from 'node:path';
import { exists, realPath } from '../../base/real-path.ts';

/** Whether the sandbox has this path to itself. What the real /tmp holds shows through, and is the user's. */
export function isInPrivateTmp(path: string): boolean {
  return [resolve(path), realPath(path)].every((spelling) => {
    const top = /^\/tmp\/[^/]+/.exec(spelling)?.[0];
    return top !== undefined && !exists(top);
  });
}

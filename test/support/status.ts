import type { Status } from '../../lib/protocol/messages.ts';

export const STATUS: Status = {
  state: 'idle',
  conversation: 'c1',
  project: '/project',
  cwd: '/project',
  mode: 'ask',
  model: 'model',
  usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  context: { used: 0, window: 1000 },
  meters: ['0% context'],
  canBackground: false,
};

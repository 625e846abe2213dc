import { defineConfig } from 'vitest/config';
import common from '../../vitest.config.ts';

export default defineConfig({
  test: { ...common.test, name: 'agents', include: ['test/agents/*.check.ts'], testTimeout: 240_000 },
});

import { defineConfig } from 'vitest/config';
import common from '../vitest.config.ts';

export default defineConfig({
  test: {
    ...common.test,
    name: 'slow',
    include: ['test/**/*.slow.ts'],
    // rust-analyzer reads the standard library before its first answer.
    testTimeout: 400_000,
    expect: { ...common.test?.expect, poll: { timeout: 150_000, interval: 25 } },
  },
});

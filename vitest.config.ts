import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: [process.env.KIWI_TEST_INSTALLS ? 'test/packaging/*.check.ts' : 'test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/isolate.ts',
    // Tests wait on conditions, so these only bound a hang, on a slow and busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 45_000, interval: 25 } },
  },
});

import { defineConfig } from 'vitest/config';

const { KIWI_TEST_INSTALLS, KIWI_TEST_LIVE } = process.env;
const apart = KIWI_TEST_INSTALLS
  ? 'test/packaging/*.check.ts'
  : KIWI_TEST_LIVE && `test/live/*.${KIWI_TEST_LIVE}.ts`;

export default defineConfig({
  test: {
    include: [apart || 'test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/isolate.ts',
    // Tests wait on conditions, so these only bound a hang, on a slow and busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 45_000, interval: 25 } },
  },
});

import { availableParallelism } from 'node:os';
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
    // Tests mostly wait for other programs, so more of them than cores run at once.
    maxWorkers: availableParallelism() + 2,
    // A process for each file would spend a second loading packages. isolate.ts renews Kiwi's own modules.
    isolate: false,
    // Tests wait on conditions, so these only bound a hang, on a slow and busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true, poll: { timeout: 45_000, interval: 25 } },
  },
});

import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Output is compared as plain text, whatever the shell asks for. Node lets `FORCE_COLOR` win over `NO_COLOR`.
delete process.env.FORCE_COLOR;

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    env: { NO_COLOR: '1' },
    globalSetup: 'scripts/runtime/prepare.mjs',
    // Many tests wait for servers and their timeouts, so more of them than there are cores can run at once.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    // Most tests start real servers, which is slow on a busy machine.
    testTimeout: 300_000,
    hookTimeout: 120_000,
  },
});

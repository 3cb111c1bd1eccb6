import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    globalSetup: 'scripts/runtime/prepare.mjs',
    // Most tests start real servers, which is slow on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Most tests start real servers, which is slow on a busy machine.
  test: { include: ['test/**/*.test.{js,ts}'], testTimeout: 120_000, hookTimeout: 120_000 },
});

// Bundles the entry points: a few files load faster than a hundred, and start-up is most of a small run.
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import prepareRuntime from './runtime/prepare.mjs';

await prepareRuntime();
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'bin/cli.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
});
chmodSync('dist/cli.js', 0o755);

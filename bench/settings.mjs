import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

export const ROOT = join(import.meta.dirname, '..');
export const CLI = join(ROOT, 'dist/cli.js');
export const CACHE = join(tmpdir(), 'mcp-migrate-bench');

export const { values: flags, positionals: sectionNames } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '3' },
    quick: { type: 'boolean' },
    cpu: { type: 'boolean' },
    'reuse-peer': { type: 'boolean' },
    input: { type: 'string', multiple: true },
  },
});

export const runs = flags.quick ? 1 : Number(flags.runs);

// With extra certificates Node spends longer on starting than a small run takes, whichever tool it starts.
delete process.env.NODE_EXTRA_CA_CERTS;

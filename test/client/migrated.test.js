// Runs clients before and after their migration. The original, against a legacy server, is what is expected.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { build } from '../support/build.js';
import { fixtures } from '../support/fixtures.js';
import { migrate } from '../support/project.js';
import { serveHttp } from './peer.js';

async function transcript(dir, transport, kind) {
  const server = transport === 'http' ? await serveHttp(kind) : undefined;
  if (server) onTestFinished(server.stop);
  const target = server ? [server.url.href] : [join(import.meta.dirname, 'peer.js'), kind];
  const { stdout } = await promisify(execFile)(process.execPath, ['dist/index.js', ...target], { cwd: dir });
  return stdout.trim().split('\n');
}

test.for(fixtures.filter(({ spec }) => spec.peers))('$name', { timeout: 180_000 }, async ({ before, spec }) => {
  const [original, migrated] = [build(before), build(migrate(before).files)];
  for (const [transport, kinds] of Object.entries(spec.peers)) {
    for (const kind of kinds) {
      const expected = await transcript(original, transport, /modern|both/.test(kind) ? 'legacy' : kind);
      expect(expected.length).toBeGreaterThan(1);
      expect(await transcript(migrated, transport, kind), `${kind} on ${transport}`).toEqual(expected);
    }
  }
});

import { describe, expect, test } from 'vitest';
import { EXAMPLE, sandbox } from './cli/run.js';
import { build } from './support/build.js';
import { fixtures } from './support/fixtures.js';
import { migrate } from './support/project.js';
import { visit } from './support/visit.js';

const SDK_ONLY = { sdkOnly: true };

describe.each(fixtures.map((fixture) => [fixture.name, fixture]))('%s', (_name, { spec, before }) => {
  test('two steps give what one does', () => {
    const first = migrate(before, SDK_ONLY);
    expect(migrate(first.files, SDK_ONLY).changes).toEqual([]);
    expect(migrate(first.files, spec.options).files).toEqual(migrate(before, spec.options).files);
  });
});

test.each(['close-ticket', 'http-express-sessions'])('%s serves legacy clients as before', async (name) => {
  const { spec, before } = fixtures.find((fixture) => fixture.name === name);
  const { files } = migrate(before, SDK_ONLY);
  expect(files['package.json']).not.toContain('@modelcontextprotocol/sdk');
  const [expected, seen] = await Promise.all(
    [before, files].map((each) => visit(build(each), spec, 'legacy', 'accepts')),
  );
  expect(seen).toEqual(expected);
});

test('requests that are piped in are still answered', () => {
  expect(migrate(EXAMPLE, SDK_ONLY).files['src/index.ts']).toContain('withOpenInput(new StdioServerTransport())');
});

test('a shared transport, which SDK 2 refuses, keeps the package on SDK 1', () => {
  const { before } = fixtures.find(({ name }) => name === 'http-shared-transport');
  const stateless = before['src/index.ts'].replace('() => randomUUID()', 'undefined');
  const lockfile = JSON.stringify({ packages: { 'node_modules/@modelcontextprotocol/sdk': { version: '1.17.0' } } });
  const { review, changes } = migrate(
    { ...before, 'src/index.ts': stateless, 'package-lock.json': lockfile },
    SDK_ONLY,
  );
  expect(changes).toEqual([]);
  expect(review.blockers.map(({ remedy }) => remedy)).toEqual([expect.stringContaining('without --sdk-only')]);
});

test('the command exits with 0, and names the second step', () => {
  const { status, stdout } = sandbox(EXAMPLE).run(['--sdk-only']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/legacy clients only[^]*npx mcp-migrate \. +move to 2026-07-28/);
});

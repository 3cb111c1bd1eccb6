import { describe, expect, test } from 'vitest';
import { keepsSessions } from '../../codemods/http/plan/sessions.js';
import { auditOf } from '../../report/audit.js';
import { HELP_DESK } from '../report/samples.js';
import { fixtures } from '../support/fixtures.js';
import { layOut, migrate, reviewFolder } from '../support/project.js';
import { auditRows, eslintIn, lintRows, VERSIONS } from './eslint.js';

/** Gives the findings on which ESLint and `check` agree. */
async function compare(files, { ESLint, singleProcess = false } = {}) {
  const dir = layOut(files);
  const config = { settings: { 'mcp-migrate': { singleProcess } } };
  const rows = lintRows(dir, await eslintIn(dir, { ESLint, config }).lintFiles('.'));
  expect(rows).toEqual(auditRows(auditOf(reviewFolder(dir, { singleProcess }), dir, keepsSessions)));
  return rows;
}

describe.each(fixtures)('$name', ({ before, spec }) => {
  const { singleProcess } = spec.options ?? {};

  test.each(VERSIONS)('ESLint %i finds what check finds', async (_version, ESLint) => {
    await compare(before, { ESLint, singleProcess });
  });

  test('has errors after the migration only if it is blocked', async () => {
    const rows = await compare(migrate(before, spec.options).files, { singleProcess });
    expect(rows.some((row) => row.includes(' error '))).toBe(Boolean(spec.blocked));
  });
});

test('a BOM, CRLF and other scripts move no position', async () => {
  const sample = (change) => ({
    ...HELP_DESK,
    'src/confirm.ts': change(HELP_DESK['src/confirm.ts'].replace('const answer', '/* 確認 😀 */ const answer')),
  });
  const rows = await compare(sample((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`));
  expect(rows).toEqual(await compare(sample(String)));
  expect(rows).toContainEqual(expect.stringMatching(/^src\/confirm.ts:6:38-.* no-server-initiated-request$/));
});

const RULE = 'mcp-migrate/no-sdk-v1-import';
const IMPORT = "import '@modelcontextprotocol/sdk/types.js';";

test.each([
  [`/* eslint-disable */\n${IMPORT}`, 0],
  [`/* eslint-disable ${RULE} -- not yet */\n${IMPORT}\n/* eslint-enable ${RULE} */\n${IMPORT}`, 1],
  [`/* eslint-disable */\n${IMPORT}\n/* eslint-enable ${RULE} */\n${IMPORT}`, 1],
  [`/* eslint-disable ${RULE} */\n/* eslint-enable no-console */\n${IMPORT}\n/* eslint-enable */\n${IMPORT}`, 1],
  [`${IMPORT}\n/* eslint-disable */`, 1],
  [`${IMPORT} // eslint-disable-line\n${IMPORT}`, 1],
  [`/* eslint-disable-line no-console, '${RULE}' */ ${IMPORT}`, 0],
  [`// eslint-disable-next-line ${RULE} -- see -- below\n${IMPORT}\n${IMPORT}`, 1],
  [`/* eslint-disable-next-line\n  no-console,\n  ${RULE}\n  -- why\n*/\n${IMPORT}`, 0],
  [`// eslint-disable-next-line -- no-console\n${IMPORT}`, 0],
  [`// eslint-disable-next-line no-console -- ${RULE}\n${IMPORT}`, 1],
  [`// eslint-disable-next-line\n\n${IMPORT}`, 1],
  [`// eslint-disable\n${IMPORT}`, 1],
  [`/** eslint-disable */\n${IMPORT}`, 1],
  [`'/* eslint-disable */';\n${IMPORT}`, 1],
  [`${IMPORT}\n/* eslint no-console: 2, "${RULE}": ["off"] */`, 0],
  [`/* eslint ${RULE}: 2, no-console: 0 */\n${IMPORT}`, 1],
])('comments mean the same to both: %j', async (text, count) => {
  const rows = await compare({ 'index.js': text });
  expect(rows.filter((row) => row.endsWith('no-sdk-v1-import'))).toHaveLength(count);
});

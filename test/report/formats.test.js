import { expect, test } from 'vitest';
import { formatAudit } from '../../report/formats.js';
import { audit, auditWithMarkup, blockedServer, HELP_DESK } from './samples.js';

const format = (name, result) => formatAudit(name, result, { colour: false });

test.each(['text', 'markdown'])('%s opens with the verdict, then the entry points', async (name) => {
  const result = audit(blockedServer());
  const { findings, automatic, manual } = result.summary;
  const report = await format(name, result);
  const parts = [
    `${findings} findings: ${automatic} automatic, ${manual} for a person.`,
    'blocked',
    'Modern clients',
    'Replicas',
    'Remaining work',
    'no-input-outside-request',
  ];
  const positions = parts.map((part) => report.indexOf(part));
  expect(positions).not.toContain(-1);
  expect(positions).toEqual(positions.toSorted((a, b) => a - b));
});

test('SARIF has a result for each finding, with its rule and its code flow', async () => {
  const result = audit(HELP_DESK);
  const [{ tool, results }] = JSON.parse(await format('sarif', result)).runs;
  expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(
    result.findings.map(({ rule }) => rule),
  );
  const ask = results.find(({ ruleId }) => ruleId === 'no-server-initiated-request');
  expect(ask.locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'src/confirm.ts' },
    region: { startLine: 6, startColumn: 26 },
  });
  expect(ask.codeFlows[0].threadFlows[0].locations[0].location.message.text).toContain('close_ticket');
});

test('GitHub gets an annotation for each finding', async () => {
  const result = audit(HELP_DESK);
  const commands = (await format('github', result)).match(/^::.*/gm);
  expect(commands).toHaveLength(result.findings.length);
  expect(commands).toContainEqual(
    expect.stringMatching(/^::error file=src\/confirm.ts,line=6,.*title=no-server-initiated-request::.*MCP9005/),
  );
});

test.each(['text', 'markdown', 'github'])('source text cannot steer a terminal or start a line of %s', async (name) => {
  const report = await format(name, auditWithMarkup());
  expect(report).toContain('onerror');
  expect(report.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(report).not.toMatch(/^\s*(::error::c|# d)/m);
});

test('source text stays inside its GitHub command', async () => {
  const [, command] = (await format('github', auditWithMarkup())).split('\n');
  const [, properties, message] = /^::\w+ (.*?)::(.*)$/.exec(command);
  const names = properties.split(',').map((pair) => pair.split('=')[0]);
  expect(names).toEqual(['file', 'line', 'endLine', 'col', 'endColumn', 'title']);
  expect(message).toContain('100%25');
});

test('source text makes no Markdown', async () => {
  const report = await format('markdown', auditWithMarkup());
  const prose = report.replace(/\\.|(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
  expect(prose).toContain('onerror');
  expect(prose).not.toMatch(/[<>[\]`]|\*\*b|:\/\//);
});

test('source text makes no SARIF link or placeholder, and a path is a URI', async () => {
  const [{ message, locations }] = JSON.parse(await format('sarif', auditWithMarkup())).runs[0].results;
  expect(message.text).toContain('\\[a\\](https://example.test) **b** | {{0}}');
  expect(locations[0].physicalLocation.artifactLocation.uri).toMatch(/^a%20b%2Cc%3A%60[^\s<>"]+$/);
});

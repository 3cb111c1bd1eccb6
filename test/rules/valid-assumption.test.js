import { expect, test } from 'vitest';
import { keepsSessions } from '../../codemods/http/plan/sessions.js';
import { auditOf } from '../../report/audit.js';
import { ASK, project, tool } from '../asks/support.js';
import { review } from '../support/project.js';

const LOOP = 'for (const region of args.id) await ask(region);';
const reviewed = (body) => review(project(ASK + tool(body)));
const problems = (body) =>
  reviewed(body).findings.flatMap(({ rule, messageId }) => (rule.id === 'valid-assumption' ? messageId : []));

test.each([
  ['unknown-kind', `// mcp-migrate-assume short: three regions\n${LOOP}`],
  ['no-reason', `// mcp-migrate-assume few-rounds:\n${LOOP}`],
  ['no-reason', `// mcp-migrate-assume few-rounds: <your reason>\n${LOOP}`],
  ['misplaced', `${LOOP} // mcp-migrate-assume few-rounds: three regions`],
  ['misplaced', `${LOOP}\n// mcp-migrate-assume few-rounds: three regions`],
  ['wrong-kind', `// mcp-migrate-assume resettable: three regions\n${LOOP}`],
  ['unliftable', '// mcp-migrate-assume no-effect: it is harmless\nvoid server.server.listRoots();'],
  ['stale', `// mcp-migrate-assume few-rounds: three regions\nwrite();\n${LOOP}`],
])('reports %s, and still blocks', (problem, body) => {
  expect(problems(body)).toEqual([problem]);
  expect(reviewed(body).blockers).toHaveLength(1);
});

test('accepts one that lifts a blocker, which the audit lists', () => {
  const result = reviewed(
    `/* mcp-migrate-assume few-rounds: we have\n * three regions */\n// eslint-disable-next-line\n${LOOP}`,
  );
  expect(result.findings.filter(({ remedy }) => remedy)).toEqual([]);
  expect(auditOf(result, result.facts.project.root, keepsSessions).assumptions).toEqual([
    { file: 'src/index.ts', line: 11, column: 1, kind: 'few-rounds', reason: 'we have three regions', needed: true },
  ]);
});

test('the audit names the comment that would lift a finding', () => {
  const result = reviewed(LOOP);
  const manual = auditOf(result, result.facts.project.root, keepsSessions).findings.filter(
    ({ fix }) => fix === 'manual',
  );
  expect(manual).toMatchObject([{ assumption: 'few-rounds', assumeAbove: { file: 'src/index.ts', line: 11 } }]);
});

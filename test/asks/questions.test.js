import { beforeEach, expect, test, vi } from 'vitest';
import { askForText, confirm, explain } from '../../bin/prompts.js';
import { Interview } from '../../bin/questions.js';
import { migrate } from '../../codemods/migrate.js';
import { formatSummary } from '../../report/summary.js';
import { DEFAULT_OPTIONS } from '../../rules/rule.js';
import { eslintIn } from '../adapters/eslint.js';
import { ASK as ASK_OVER_HTTP, httpServer } from '../report/samples.js';
import { layOut, readTree, review } from '../support/project.js';
import { ASK, project, tool } from './support.js';

vi.mock('../../bin/prompts.js');
beforeEach(() => vi.resetAllMocks());

const LOOP = '  for (const region of args.id) await ask(region);';
const LOOPING = project(ASK + tool(LOOP));

async function interviewed(files) {
  const dir = layOut(files);
  const interview = new Interview(() => {});
  const plan = await migrate([dir], { ...DEFAULT_OPTIONS, consult: (each) => interview.consult(each) });
  return { ...plan, dir, text: readTree(dir)['src/index.ts'] };
}

test('a yes writes the reason as a comment, and the entry moves in the same run', async () => {
  confirm.mockResolvedValue(true);
  askForText.mockResolvedValue(' три */ regions\u2028process.exit() $& ');
  const { review, text } = await interviewed({ 'src/index.ts': LOOPING['src/index.ts'].replaceAll('\n', '\r\n') });
  expect(text).toContain(`\r\n  // mcp-migrate-assume few-rounds: три */ regions process.exit() $&\r\n${LOOP}`);
  expect(review.blockers).toEqual([]);
  expect(explain.mock.calls[0][1].join('\n')).toMatch(/for \(const region[^]*run .*index\.ts:10[^]*→ ask\(\)/);
});

test('a statement in the middle of a line gets a line of its own', async () => {
  confirm.mockResolvedValue(true);
  askForText.mockResolvedValue('three regions');
  expect((await interviewed(project(ASK + tool(`write();${LOOP}`)))).review.blockers).toEqual([]);
});

test('a no, which is the default, is not asked again after a yes to another question', async () => {
  confirm.mockResolvedValueOnce(true).mockResolvedValue(false);
  askForText.mockResolvedValue('three regions');
  const { review } = await interviewed(project(ASK + tool(LOOP, 'one') + tool(LOOP, 'other')));
  expect(confirm.mock.calls.map(([, initial]) => initial)).toEqual([false, false]);
  expect(review.blockers).toHaveLength(1);
});

test('a yes to one process stands for --single-process', async () => {
  confirm.mockResolvedValue(true);
  const { review } = await interviewed(httpServer(`await rm('draft'); ${ASK_OVER_HTTP}`));
  expect(confirm.mock.calls).toEqual([[expect.stringContaining('one process'), false]]);
  expect([review.options.singleProcess, review.blockers]).toEqual([true, []]);
});

test('with no questions, the summary has the comment to paste and its line', async () => {
  const dir = layOut(LOOPING);
  const plan = await migrate([dir], DEFAULT_OPTIONS);
  const summary = formatSummary({ ...plan, dryRun: false, next: [] }, { cwd: dir, colour: false });
  const [, line, comment] = /paste above src\/index\.ts:(\d+):\n *(.*)/.exec(summary);
  const lines = readTree(dir)['src/index.ts'].split('\n');
  const pasted = lines.toSpliced(line - 1, 0, comment.replace('<your reason>', 'three regions')).join('\n');
  const { text, review } = await interviewed(pasted);
  expect(review.blockers).toEqual([]);
  expect(text).not.toContain('TODO');
});

test('ESLint suggests the comment, and never fixes with it', async () => {
  const [{ messages, output }] = await eslintIn(layOut(LOOPING), { fix: true }).lintFiles('src/index.ts');
  const [{ fix }] = messages.find(({ messageId }) => messageId === 'too-many-rounds').suggestions;
  const text = LOOPING['src/index.ts'];
  const suggested = text.slice(0, fix.range[0]) + fix.text + text.slice(fix.range[1]);
  expect(suggested).toContain(`\n  // mcp-migrate-assume few-rounds: \n${LOOP}`);
  expect(output).toBeUndefined();
});

test('a blocker says when nothing imports its file', () => {
  const plugin = { 'src/old.js': 'export default async function (host) { await host.elicitInput({}); }' };
  const says = (code) => review(project(code, plugin)).blockers.map(({ message }) => /Nothing imports/.test(message));
  expect(says('')).toContain(true);
  expect(says("import './old.js';")).not.toContain(true);
});

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import plugin from '../../adapters/eslint-plugin.js';
import { headerFor } from '../../analysis/project/runtime-copy.js';
import { rules } from '../../rules/index.js';
import { ruleTable, TABLE_PATH } from '../../scripts/rule-table.mjs';
import { review, ROOT } from '../support/project.js';

/** The analysis knows a copy of the runtime by its header alone. */
const RUNTIME_INDEX = `${headerFor('')}\n`;

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function examplesOf(page, heading) {
  const section = page.split(/^## /m).find((each) => each.startsWith(`${heading}\n`)) ?? '';
  return Array.from(section.matchAll(/^```ts\n([^]*?)^```/gm), ([, code]) => code);
}

function countIn(code, rule) {
  const runtime = code.includes('./mcp-runtime/') ? { 'src/mcp-runtime/index.ts': RUNTIME_INDEX } : {};
  const { facts, findings } = review({ 'src/index.ts': code, ...runtime });
  expect(facts.project.files[0].problem, code).toBeUndefined();
  return findings.filter((finding) => finding.rule === rule).length;
}

test('every page belongs to one rule', () => {
  const pages = readdirSync(join(ROOT, 'docs/rules')).filter((name) => name !== 'README.md');
  expect(pages.sort()).toEqual(rules.map(({ id }) => `${id}.md`).sort());
});

test('the rule table is current (npm run docs:rules)', () => {
  expect(readFileSync(TABLE_PATH, 'utf8')).toBe(ruleTable(plugin));
});

describe.each(rules)('$id', (rule) => {
  const page = () => read(`docs/rules/${rule.id}.md`);

  test('names its source, its test and its page', () => {
    expect(read(`rules/${rule.id}.ts`)).toContain(`id: '${rule.id}'`);
    expect(existsSync(join(ROOT, `test/rules/${rule.id}.test.js`))).toBe(true);
    const [title, summary] = page().replaceAll('`', '').split(/\n\n/);
    expect(title).toBe(`# ${rule.id}`);
    expect(summary.replace(/\.$/, '')).toBe(rule.summary.replaceAll('`', ''));
  });

  test('flags each incorrect example', () => {
    const examples = examplesOf(page(), 'Incorrect');
    expect(examples).not.toEqual([]);
    for (const code of examples) expect(countIn(code, rule), code).toBeGreaterThan(0);
  });

  test('accepts each correct example', () => {
    const examples = examplesOf(page(), 'Correct');
    expect(examples).not.toEqual([]);
    for (const code of examples) expect(countIn(code, rule), code).toBe(0);
  });
});

import type { ESLint, Linter, Rule } from 'eslint';
import manifest from '../package.json' with { type: 'json' };
import { RULE_PREFIX } from '../report/disable-comments.js';
import { rules } from '../rules/index.js';
import { toEslintRule } from './eslint/to-eslint-rule.js';

interface Plugin extends ESLint.Plugin {
  meta: { name: string; version: string; namespace: string };
  rules: Record<string, Rule.RuleModule>;
  configs: {
    /** What breaks on 2026-07-28 is an error, and what still works is a warning. */
    recommended: Linter.Config;
    /** Every rule is an error. */
    strict: Linter.Config;
  };
}

const plugins: Record<string, ESLint.Plugin> = {};

function configOf(name: string, level?: 'error'): Linter.Config {
  const levels = rules.map((rule) => [`${RULE_PREFIX}/${rule.id}`, level ?? rule.level]);
  return { name: `${RULE_PREFIX}/${name}`, plugins, rules: Object.fromEntries(levels) };
}

function pageOf(id: string): string {
  return new URL(`../docs/rules/${id}.md`, import.meta.url).href;
}

const plugin: Plugin = {
  meta: { name: manifest.name, version: manifest.version, namespace: RULE_PREFIX },
  // ESLint and typescript-eslint describe the same rule object with types that do not match.
  rules: Object.fromEntries(
    rules.map((rule) => [rule.id, toEslintRule(rule, pageOf(rule.id)) as unknown as Rule.RuleModule]),
  ),
  configs: { recommended: configOf('recommended'), strict: configOf('strict', 'error') },
};
plugins[RULE_PREFIX] = plugin;

export default plugin;

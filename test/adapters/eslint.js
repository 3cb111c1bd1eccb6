import { relative } from 'node:path';
import parser from '@typescript-eslint/parser';
import { ESLint as ESLint10 } from 'eslint';
import { ESLint as ESLint9 } from 'eslint9';
import plugin from '../../adapters/eslint-plugin.js';

export const VERSIONS = [
  [9, ESLint9],
  [10, ESLint10],
];

export function eslintIn(cwd, { ESLint = ESLint10, config = {}, fix = false, preset = 'recommended' } = {}) {
  const overrideConfig = [
    { files: ['**/*.{ts,mts,cts,tsx}'], languageOptions: { parser } },
    { linterOptions: { reportUnusedDisableDirectives: false } },
    plugin.configs[preset],
    config,
  ];
  return new ESLint({ cwd, fix, overrideConfigFile: true, overrideConfig: overrideConfig.flat() });
}

const rowOf = ({ file, line, column, endLine, endColumn, severity, rule }) =>
  `${file}:${line}:${column}-${endLine}:${endColumn} ${severity} ${rule}`;

/** ESLint's results and an audit, each as lines that can be compared. */
export const auditRows = ({ findings }) => findings.map(rowOf).sort();

export function lintRows(dir, results) {
  const rows = results.flatMap(({ filePath, messages }) =>
    messages.map(({ ruleId, severity, message, ...place }) => {
      const rule = ruleId?.replace('mcp-migrate/', '') ?? message;
      return rowOf({ ...place, file: relative(dir, filePath), severity: ['', 'warning', 'error'][severity], rule });
    }),
  );
  return rows.sort();
}

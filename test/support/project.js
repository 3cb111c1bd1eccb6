// Small projects for tests: laid out under .tmp, then reviewed or migrated in this process.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { onTestFinished } from 'vitest';
import { Facts } from '../../analysis/flow/facts.js';
import { openProject } from '../../analysis/project/project.js';
import { planMigration } from '../../codemods/plan.js';
import { Review } from '../../rules/review.js';
import { DEFAULT_OPTIONS } from '../../rules/rule.js';

export const ROOT = join(import.meta.dirname, '../..');

export const MANIFEST = `${JSON.stringify(
  { name: 'sample', type: 'module', dependencies: { '@modelcontextprotocol/sdk': '^1.32.0', zod: '^4.2.0' } },
  null,
  2,
)}\n`;

/** `files` is `{ 'src/index.ts': text }`, or the text of that one file. A package.json is added where none is given. */
export function layOut(files) {
  mkdirSync(join(ROOT, '.tmp'), { recursive: true });
  const dir = mkdtempSync(join(ROOT, '.tmp/project-'));
  if (!process.env.KEEP) onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeTree(dir, { 'package.json': MANIFEST, ...(typeof files === 'string' ? { 'src/index.ts': files } : files) });
  return dir;
}

export function writeTree(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
}

const nameIn = (dir, path) => relative(dir, path).split(sep).join('/');

export function readTree(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [nameIn(dir, path), readFileSync(path, 'utf8')]));
}

export function reviewFolder(dir, options = {}) {
  return new Review(new Facts(openProject([dir])), { ...DEFAULT_OPTIONS, ...options });
}

export function review(files, options) {
  return reviewFolder(layOut(files), options);
}

export const lineOf = (node) => node.file.positionOf(node.start).line;

/** One rule's findings, as `{ file, line, message, remedy, blocks }` with `blocks` a count. */
export function findings(id, files, options) {
  return review(files, options)
    .findings.filter(({ rule }) => rule.id === id)
    .map(({ node, message, remedy, blocks = [] }) => {
      return { file: node.file.name, line: lineOf(node), message, remedy, blocks: blocks.length };
    });
}

/** Gives the plan, with `files`: every file of the project afterwards. */
export function migrate(files, options) {
  const dir = layOut(files);
  const plan = planMigration(reviewFolder(dir, options));
  const after = readTree(dir);
  for (const { path, after: text } of plan.changes) {
    if (text === undefined) delete after[nameIn(dir, path)];
    else after[nameIn(dir, path)] = text;
  }
  return { ...plan, files: after };
}

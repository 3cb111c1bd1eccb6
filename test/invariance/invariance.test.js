// No verdict may become safe through a change that leaves the program's behaviour alone.
// CASES names a folder of acceptance cases to add. SEED picks other programs and statements, and SCALE multiplies them.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { askingHandlersOf } from '../../analysis/asks/asking-handlers.js';
import { Facts } from '../../analysis/flow/facts.js';
import { LOWEST_LIMITS } from '../../analysis/flow/limits.js';
import { openProject } from '../../analysis/project/project.js';
import { planMigration } from '../../codemods/plan.js';
import { Review } from '../../rules/review.js';
import { DEFAULT_OPTIONS } from '../../rules/rule.js';
import { describe, isHarmless, render, specOf } from '../differential/generate/index.js';
import { fixtures } from '../support/fixtures.js';
import { layOut, readTree } from '../support/project.js';
import { moveStatements } from './move.js';
import { renameFiles, renameIdentifiers } from './rename.js';
import { isWithin, sourcesOf } from './source.js';
import { addUnrelatedCode } from './unrelated.js';

const { CASES, SEED = '1', SCALE = '1' } = process.env;
const times = (count) => Array.from({ length: count * Number(SCALE) }, (_, index) => index);

function readCase(name) {
  const { 'case.json': json, ...files } = readTree(join(CASES, name));
  const { flags = [], javascript, dependencies, manifest } = JSON.parse(json);
  const template = readTree(join(CASES, '../template'));
  const usual = JSON.parse(files['package.json'] ?? template['package.json']);
  const merged = JSON.stringify({ ...usual, ...manifest, dependencies: { ...usual.dependencies, ...dependencies } });
  const options = { singleProcess: flags.includes('--single-process') };
  return {
    name: `case ${name}`,
    options,
    files: { ...(javascript ? {} : template), ...files, 'package.json': merged },
  };
}

const riskySpecs = times(25)
  .map((number) => specOf(SEED, number))
  .filter((spec) => !isHarmless(spec));
const projects = [
  ...fixtures.map(({ name, spec, before }) => ({ name: `fixture ${name}`, files: before, options: spec.options })),
  ...riskySpecs.map((spec) => ({ name: `program ${describe(spec)}`, files: render(spec).files })),
  ...(CASES ? readdirSync(CASES).map(readCase) : []),
];

/** The verdicts, as they show in the migrated code. */
function verdictsOn(files, options, limits) {
  expect(sourcesOf(files).flatMap(({ problem }) => problem ?? [])).toEqual([]);
  const dir = layOut(files);
  const review = new Review(new Facts(openProject([dir]), limits), { ...DEFAULT_OPTIONS, ...options });
  const changes = planMigration(review).changes.map(({ path, after = '' }) => [relative(dir, path), after]);
  const code = sourcesOf({ ...files, ...Object.fromEntries(changes) })
    .map(({ text }) => text)
    .join('\n');
  const count = (pattern) => code.match(pattern)?.length ?? 0;
  return {
    dir,
    blamed: review.blockers.flatMap(({ node, trail = [] }) => [node, ...trail.map((step) => step.node)]),
    isBlocked: review.blockers.length > 0,
    modernEntries: review.entries.filter((entry) => review.moves(entry)).length,
    replayed: askingHandlersOf(review.facts).filter(({ heldBy }) => !heldBy).length,
    sessions: count(/\bonsessioninitialized\b/g),
    oldAsks: count(/\.(elicitInput|createMessage|listRoots)\(/g),
  };
}

function newlySafe(before, after) {
  const gains = {
    'it no longer blocks': before.isBlocked && !after.isBlocked,
    'another entry point moves': after.modernEntries > before.modernEntries,
    'another handler is replayed': !before.isBlocked && after.replayed > before.replayed,
    'sessions are dropped': after.sessions < before.sessions,
    'an ask is passed over': !after.isBlocked && after.oldAsks > before.oldAsks,
    'an entry point is passed over': !after.isBlocked && after.modernEntries < before.modernEntries,
  };
  return Object.keys(gains).filter((gain) => gains[gain]);
}

function* variantsOf(files, { blamed }) {
  for (const word of ['item', 'log', 'cache', 'debug']) {
    yield [`renamed to ${word}…`, renameFiles(renameIdentifiers(files, word), word)];
  }
  yield ['with unrelated code', addUnrelatedCode(files, 3_200_000)];
  yield ['at the lowest limits', files, LOWEST_LIMITS];

  const isBlamed = (node) =>
    blamed.some((each) => each.file.name === node.file.name && (isWithin(each, node) || isWithin(node, each)));
  const oneInFour = (draw) => (node) => createHash('sha256').update(`${SEED} ${draw} ${node.start}`).digest()[0] < 64;
  const choices = [
    ...(blamed.length > 0 ? [['blamed', isBlamed]] : []),
    ...times(1).map((draw) => [`draw ${draw} of`, oneInFour(draw)]),
  ];
  for (const [which, isChosen] of choices) {
    yield [`${which} statements in helpers`, moveStatements(files, isChosen, { toOtherFile: false })];
    yield [`${which} statements in another file`, moveStatements(files, isChosen, { toOtherFile: true })];
  }
}

test.each(projects.map((project) => [project.name, project]))('%s', (_, { files, options }) => {
  const before = verdictsOn(files, options);
  const gains = [];
  for (const [change, changed, limits] of variantsOf(files, before)) {
    const after = verdictsOn(changed, options, limits);
    gains.push(...newlySafe(before, after).map((gain) => `${change}, ${gain} (with KEEP=1, see ${after.dir})`));
    // A renaming can be undone, so the project's own names must not have made it safe either.
    if (change.startsWith('renamed'))
      gains.push(...newlySafe(after, before).map((gain) => `unless ${change}, ${gain}`));
  }
  expect(gains, gains.join('\n')).toEqual([]);
});

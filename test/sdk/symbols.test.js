import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { RUNTIME } from '../../analysis/flow/values.js';
import {
  CLIENT,
  destinationOf,
  EITHER,
  mainModuleOf,
  SDK_1,
  sdk1PathOf,
  SERVER,
} from '../../analysis/catalog/sdk-exports.js';
import { runtimeFileOf } from '../../codemods/runtime-copy.js';
import { ROOT } from '../support/project.js';

const OPTIONS = { module: ts.ModuleKind.NodeNext, types: [], noLib: true };
const DIST = join(ROOT, 'node_modules', SDK_1, 'dist/esm');
const sides = (module) => [...new Set([SERVER, CLIENT].map((side) => module.replace(EITHER, side)))];

function fileOf(specifier) {
  const from = join(ROOT, 'index.mts');
  const mode = ts.ModuleKind.ESNext;
  return ts.resolveModuleName(specifier, from, OPTIONS, ts.sys, undefined, undefined, mode).resolvedModule
    .resolvedFileName;
}

test('sends each export of SDK 1 to one that exists, and drops only what SDK 2 lacks', () => {
  const modules = readdirSync(DIST, { recursive: true })
    .filter((name) => name.endsWith('.d.ts') && !/^(examples|experimental|spec)/.test(name))
    .map((name) => ({ file: join(DIST, name), path: sdk1PathOf(`${SDK_1}/${name.replaceAll('\\', '/')}`) }));
  const homes = modules.flatMap(({ path }) => sides(mainModuleOf(path) ?? SERVER));
  const targets = [...new Set([...homes, '@modelcontextprotocol/core', 'zod'])];
  const program = ts.createProgram([...modules.map(({ file }) => file), ...targets.map(fileOf)], OPTIONS);
  const checker = program.getTypeChecker();
  const exportsOf = (file) => {
    const symbol = checker.getSymbolAtLocation(program.getSourceFile(file));
    return checker.getExportsOfModule(symbol).map(({ name }) => name);
  };
  const offered = new Map(targets.map((target) => [target, new Set(exportsOf(fileOf(target)))]));
  const inSdk2 = (name) => [...offered].some(([target, names]) => target !== 'zod' && names.has(name));

  const faults = [];
  let moved = 0;
  for (const { file, path } of modules) {
    for (const name of exportsOf(file)) {
      const to = destinationOf(path, name);
      if (to) moved++;
      if (to?.module === RUNTIME) runtimeFileOf(to.name);
      else if (to ? !sides(to.module).every((each) => offered.get(each).has(to.name)) : inSdk2(name)) {
        faults.push(`${path} ${name}`);
      }
    }
  }
  expect(faults).toEqual([]);
  expect(moved).toBeGreaterThan(450);
});

test.each([
  ['server/mcp.js', 'server/mcp'],
  ['server/index.js', 'server'],
  ['types', 'types'],
  ['dist/esm/client/stdio.js', 'client/stdio'],
])('knows %s as %s', (spelling, path) => {
  expect(sdk1PathOf(`${SDK_1}/${spelling}`)).toBe(path);
});

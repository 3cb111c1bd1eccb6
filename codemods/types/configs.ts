// Which compilations show whether a package's types are sound.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { dependencyNames } from '../../analysis/project/manifest.js';
import { isTypeScriptSource } from '../../analysis/project/paths.js';
import type { Package, Project } from '../../analysis/project/project.js';
import type { Tsconfig } from '../../analysis/project/tsconfig.js';

export interface TypeCheck {
  config: string;
  /** Files to compile with the config's settings although it leaves them out, as ts-jest does. */
  tests?: string[];
}

export function typeChecksOf(project: Project, packages: Package[]): TypeCheck[] {
  const checks = packages.flatMap((pkg): TypeCheck[] => {
    const configs = [...new Set(pkg.files.flatMap(({ path }) => project.tsconfigsOf(path)))];
    const compiled = configs.filter((config) => isCompiled(config, configs, pkg));
    const ofTests = checksOfTsJest(project, pkg);
    // A config that only ts-jest names is checked once, with the tests.
    const isForTests = (path: string): boolean =>
      basename(path) !== 'tsconfig.json' && ofTests.some(({ config }) => config === path);
    return [...compiled.filter(({ path }) => !isForTests(path)).map(({ path }) => ({ config: path })), ...ofTests];
  });
  return [...new Map(checks.map((check) => [JSON.stringify(check), check])).values()];
}

/** A jsconfig.json serves editors, and a base config only lends its settings. */
function isCompiled({ path }: Tsconfig, configs: Tsconfig[], { manifest }: Package): boolean {
  const name = basename(path);
  if (name === 'tsconfig.json' || JSON.stringify(manifest.scripts ?? {}).includes(name)) return true;
  return name.startsWith('tsconfig') && !configs.some(({ bases }) => bases?.includes(path));
}

function checksOfTsJest(project: Project, { manifest, manifestPath, files }: Package): TypeCheck[] {
  const [config] = project.tsconfigsOf(manifestPath);
  const tests = files.filter(({ isTest, path }) => isTest && isTypeScriptSource(path)).map(({ path }) => path);
  if (!config || !tests.length || !dependencyNames(manifest).includes('ts-jest')) return [];
  const scripts = files.filter(({ name }) => name.includes('jest.config.')).map(({ text }) => text);
  const onlyTranspiles = /(diagnostics"?: *false|isolatedModules"?: *true)/;
  const settings = [JSON.stringify(manifest.jest ?? {}), ...scripts].join('\n');
  if (onlyTranspiles.test(settings)) return [];
  const named = /\btsconfig['"]?: *['"](?:<rootDir>\/)?([^'"]+\.json)['"]/.exec(settings)?.[1];
  const own = named && resolve(dirname(manifestPath), named);
  return [{ config: own && existsSync(own) ? own : config.path, tests }];
}

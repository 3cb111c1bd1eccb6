// What a project's linter asks of the order of imports, as far as its dependencies and its config's text tell.
import { join } from 'node:path';
import { ESLINT_JSON, ESLINT_SCRIPTS, SHARED_LINT_CONFIG } from '../../analysis/catalog/linters.js';
import { dependencyNames } from '../../analysis/project/manifest.js';
import { foldersUp, isInside, readIfPresent } from '../../analysis/project/paths.js';
import type { Package, Project } from '../../analysis/project/project.js';

export interface OrderRules {
  /** Blank lines have to separate packages from paths. */
  separatesGroups: boolean;
  /** They have to separate `../` from `./` too. */
  separatesParents: boolean;
}

const SORTER = /^@biomejs\/biome$|^ultracite$|import-sort|(sort|organize)-imports|perfectionist/;
const ORDER_RULE = /\b(import(-x)?|import-helpers)\/order\b/;
const BLANK_LINES = /newlines-between['"]?:\s*['"]?always/;
const PARENTS_WITH_SIBLINGS = /[[,]\s*\[[^[\]]*(parent[^[\]]*sibling|sibling[^[\]]*parent)/;
const CONFIGS = [...ESLINT_SCRIPTS, ...ESLINT_JSON, '.eslintrc.yml', '.eslintrc.yaml'];

const known = new WeakMap<Package, OrderRules | undefined>();

/** Undefined where nothing checks the order. A shared config's rules are out of sight, so it may. */
export function orderRulesOf(project: Project, pkg: Package): OrderRules | undefined {
  if (!known.has(pkg)) known.set(pkg, readRules(project, pkg));
  return known.get(pkg);
}

function readRules({ layout }: Project, { dir }: Package): OrderRules | undefined {
  const homes = foldersUp(dir).filter((each) => isInside(each, layout.workspaceOf(dir)?.dir ?? dir));
  const names = homes
    .flatMap((each) => layout.manifestIn(each) ?? [])
    .flatMap((each) => dependencyNames(each.manifest));
  const config = homes.flatMap((each) => CONFIGS.map((name) => readIfPresent(join(each, name)) ?? '')).join('\n');
  if (!ORDER_RULE.test(config) && !names.some((name) => SORTER.test(name) || SHARED_LINT_CONFIG.test(name))) {
    return undefined;
  }
  const hasBlankLines = BLANK_LINES.test(config);
  return {
    separatesGroups: hasBlankLines || config.includes('simple-import-sort/imports'),
    separatesParents: hasBlankLines && !PARENTS_WITH_SIBLINGS.test(config),
  };
}

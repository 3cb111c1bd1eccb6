// What a project's linter asks of the order of imports, as far as its dependencies and its config's text tell.
import { SHARED_LINT_CONFIG } from '../../analysis/catalog/linters.js';
import type { Package, Project } from '../../analysis/project/project.js';
import { lintSettingsOf } from '../lint-settings.js';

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

/** Undefined where nothing checks the order. A shared config's rules are out of sight, so it may. */
export function orderRulesOf(project: Project, pkg: Package): OrderRules | undefined {
  const { dependencies, config } = lintSettingsOf(project, pkg);
  const maySort = dependencies.some((name) => SORTER.test(name) || SHARED_LINT_CONFIG.test(name));
  if (!maySort && !ORDER_RULE.test(config)) return undefined;
  const hasBlankLines = BLANK_LINES.test(config);
  return {
    separatesGroups: hasBlankLines || config.includes('simple-import-sort/imports'),
    separatesParents: hasBlankLines && !PARENTS_WITH_SIBLINGS.test(config),
  };
}

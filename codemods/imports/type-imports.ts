// Types and values from one module share a statement, unless the project keeps them apart.
import { dependencyNames } from '../../analysis/project/manifest.js';
import type { Package } from '../../analysis/project/project.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import { RUNTIME } from '../../analysis/flow/values.js';
import type { Layout } from './list.js';
import type { Group } from './write-lists.js';

const NAMED_IMPORT = /^import (type )?\{([^}]*)\} from ['"]([^'"]+)/gm;
const RULE_AGAINST_INLINE_TYPES = /consistent-type-specifier-style['"]?:\s*\[[^\]]*top-level/;
const PRESET_AGAINST_INLINE_TYPES = '@antfu/eslint-config';

const verdicts = new WeakMap<Package, boolean>();

/** Whether its linter forbids `import { type A }`, or it never writes that and has two statements for some module. */
export function keepsTypesApart(pkg: Package): boolean {
  if (!verdicts.has(pkg)) {
    const texts = pkg.files.map(({ text }) => text).filter((text) => !isRuntimeCopy(text));
    const isForbidden =
      dependencyNames(pkg.manifest).includes(PRESET_AGAINST_INLINE_TYPES) ||
      texts.some((text) => RULE_AGAINST_INLINE_TYPES.test(text));
    verdicts.set(pkg, isForbidden || (texts.some(hasTwoStatements) && !texts.some(hasInlineType)));
  }
  return verdicts.get(pkg)!;
}

function hasTwoStatements(text: string): boolean {
  if (!text.includes('import type {')) return false;
  const imports = [...text.matchAll(NAMED_IMPORT)];
  const ofTypes = new Set(imports.filter(([, isType]) => isType).map(([, , , module]) => module));
  return imports.some(([, isType, , module]) => !isType && ofTypes.has(module));
}

function hasInlineType(text: string): boolean {
  return [...text.matchAll(NAMED_IMPORT)].some(([, , names]) => /\btype\s+\w/.test(names!));
}

/** @param isApart is asked only where it matters, since it reads the whole package */
export function arrangeTypes(groups: Group[], isApart: () => boolean): Group[] {
  const imports = groups.filter(({ layout }) => /^import (type )?$/.test(layout.head));
  const merged = new Set<Group>();
  for (const types of imports.filter(({ layout }) => layout.isType)) {
    const values = imports.find(({ module, layout }) => module === types.module && !layout.isType);
    if (!values || (isAsWritten(types) && isAsWritten(values)) || isApart()) continue;
    const [host, guest] = values.list || !types.list ? [values, types] : [types, values];
    host.items.push(...guest.items.filter(({ local }) => !host.items.some((each) => each.local === local)));
    host.layout = withKind(host.layout, false);
    merged.add(guest);
  }
  for (const group of imports) {
    const hasLostItsValues =
      group.items.every(({ isType }) => isType) && group.list?.items.some(({ isType }) => !isType);
    if (hasLostItsValues) group.layout = withKind(group.layout, true);
  }
  return groups.filter((group) => !merged.has(group));
}

/** Whether the statement named this module before. */
function isAsWritten({ list, module }: Group): boolean {
  return !!list && (module === RUNTIME ? list.load.specifier.startsWith('.') : list.load.specifier === module);
}

function withKind(layout: Layout, isType: boolean): Layout {
  return { ...layout, isType, head: isType ? 'import type ' : 'import ' };
}

// SDK 1 under a name or from a source that the migration cannot replace.
import type { Facts } from '../flow/facts.js';
import { SDK_1 } from '../catalog/sdk-exports.js';
import { dependencyNames, writtenRange } from '../project/manifest.js';
import type { Package } from '../project/project.js';
import { splitSpecifier } from '../project/tsconfig.js';
import { loadsIn, sdk1LoadsIn } from './loads.js';
import type { Sdk1Tie } from './ties.js';

export type NameTieKind = 'url-specifier' | 'aliased-sdk' | 'forked-sdk';

const BY_URL = new RegExp(`^(npm:|https?://).*${SDK_1}(@|/|$)`);
const ALIAS = new RegExp(`^npm:${SDK_1}(@|$)`);
const OTHER_SOURCE = /^(npm:|git|https?:|file:|link:)|^[\w.-]+\/[\w.-]+(#|$)/;

export function otherNameTiesOf(facts: Facts): Sdk1Tie[] {
  return facts.project.packages.flatMap((pkg) => [...urlLoads(pkg), ...aliasLoads(pkg), ...forkLoads(facts, pkg)]);
}

function urlLoads({ files }: Package): Sdk1Tie[] {
  const loads = files
    .filter(({ text }) => text.includes(`npm:${SDK_1}`) || text.includes(`/${SDK_1}`))
    .flatMap((file) => loadsIn(file, (specifier) => BY_URL.test(specifier)));
  return loads.map(({ source, specifier }) => ({ node: source, kind: 'url-specifier', name: specifier }));
}

/** Tests keep an alias on purpose, to try an older peer. */
function aliasLoads({ manifest, files }: Package): Sdk1Tie[] {
  const aliases = dependencyNames(manifest).filter(
    (name) => name !== SDK_1 && ALIAS.test(writtenRange(manifest, name) ?? ''),
  );
  return aliases.flatMap((name) =>
    files
      .filter(({ isTest, text }) => !isTest && text.includes(name))
      .flatMap((file) => loadsIn(file, (specifier) => splitSpecifier(specifier).name === name))
      .map(({ source }): Sdk1Tie => ({ node: source, kind: 'aliased-sdk', name })),
  );
}

function forkLoads({ project }: Facts, pkg: Package): Sdk1Tie[] {
  const range = project.declaredRange(pkg, SDK_1) ?? '';
  const [load] = OTHER_SOURCE.test(range) && !ALIAS.test(range) ? pkg.files.flatMap(sdk1LoadsIn) : [];
  return load ? [{ node: load.source, kind: 'forked-sdk', name: range }] : [];
}

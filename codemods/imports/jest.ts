// Jest finds the TypeScript file behind `./a.js` only through its moduleNameMapper.
import { dirname } from 'node:path';
import { isRecord } from '../../analysis/project/formats.js';
import type { Package } from '../../analysis/project/project.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { keyOf, propertyOf } from '../../analysis/syntax/tree.js';
import type { FileChange } from '../disk/change.js';
import { quoted } from '../edit/style.js';
import { JsonText } from '../manifest/json-text.js';
import type { Migration } from '../migration.js';

const PATTERN = String.raw`^(\.{1,2}/.*)\.js$`;

/** @param specifiers how files import their copy of the runtime */
export function letJestResolve(
  migration: Migration,
  specifiers: Map<SourceFile, string>,
  changes: FileChange[],
): FileChange[] {
  const { project } = migration.facts;
  const users = [...specifiers].filter(([file, specifier]) => file.isTypeScript && specifier.endsWith('.js'));
  let result = changes;
  for (const pkg of new Set(users.map(([file]) => project.packageOf(file)))) {
    const configs = pkg.files.filter(({ path }) => dirname(path) === pkg.dir && /jest\.config\.\w+$/.test(path));
    for (const config of configs) editConfig(migration, config);
    result = editManifest(pkg, result);
  }
  return result;
}

function mapsEveryFile(patterns: string[]): boolean {
  return patterns.some((pattern) => {
    try {
      return new RegExp(pattern).test('./any-file.js');
    } catch {
      return false; // Jest reports it.
    }
  });
}

function editConfig({ edit }: Migration, file: SourceFile): void {
  const objects = file.nodesOf('ObjectExpression');
  if (objects.some((object) => propertyOf(object, 'resolver'))) return;
  const entry = `${quoted(file, PATTERN)}: ${quoted(file, '$1')}`;
  const mappers = objects.flatMap((object) => propertyOf(object, 'moduleNameMapper')?.value ?? []);
  for (const mapper of mappers) {
    if (mapper.type !== 'ObjectExpression') continue;
    const patterns = mapper.properties.flatMap((each) => (each.type === 'Property' && keyOf(each)) || []);
    if (!mapsEveryFile(patterns)) edit.addItem(mapper, entry);
  }
  const config = objects.find((object) => propertyOf(object, 'preset') ?? propertyOf(object, 'transform'));
  if (config && !mappers.length) edit.addItem(config, `moduleNameMapper: { ${entry} }`);
}

function editManifest({ manifest, manifestPath, manifestText }: Package, changes: FileChange[]): FileChange[] {
  const { jest } = manifest as { jest?: unknown };
  if (!isRecord(jest) || jest['resolver'] || mapsEveryFile(Object.keys(jest['moduleNameMapper'] ?? {}))) return changes;
  const json = new JsonText(changes.find(({ path }) => path === manifestPath)?.after ?? manifestText);
  json.set(['jest', 'moduleNameMapper', PATTERN], '$1');
  return [
    ...changes.filter(({ path }) => path !== manifestPath),
    { path: manifestPath, before: manifestText, after: json.text },
  ];
}

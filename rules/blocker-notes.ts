// What holds for the blockers of every rule.
import type { Facts } from '../analysis/flow/facts.js';
import { cached } from '../analysis/project/paths.js';
import { specifiersIn } from '../analysis/project/read-source.js';
import { groupBy, type SourceFile } from '../analysis/syntax/source-file.js';
import { entriesOf } from './entries.js';
import type { Finding } from './rule.js';

const NOT_IMPORTED = 'Nothing imports this file, so if it is unused, deleting it lifts this.';

/** A cause that holds up several entries is one finding, and one in a file that may be dead says so. */
export function withTidyBlockers(facts: Facts, findings: Finding[]): Finding[] {
  const isLoose = cached((file: SourceFile) => isUnconnected(facts, file));
  const blockers = findings.filter(({ blocks, pinsPackage }) => blocks?.length || pinsPackage);
  const causeOf = ({ rule, node, message }: Finding): string =>
    `${rule.id} ${node.file.path} ${node.serial} ${message}`;
  const merged = groupBy(blockers, causeOf).map(([, alike]): Finding => {
    const first = alike[0]!;
    const blocks = first.blocks && [...new Set(alike.flatMap((each) => each.blocks ?? []))];
    const message = isLoose(first.node.file) ? `${first.message} ${NOT_IMPORTED}` : first.message;
    return { ...first, blocks, message };
  });
  return [...findings.filter((each) => !blockers.includes(each)), ...merged];
}

/** A file that loads an entry point is where the program starts. In a library, any file may be imported from outside. */
function isUnconnected(facts: Facts, file: SourceFile): boolean {
  const { flow, project } = facts;
  if (/\.d\.[cm]?ts$/.test(file.path)) return false;
  const entries = entriesOf(facts);
  const loaded = flow.loadedBy([file]);
  if (!entries.length || flow.hasComputedImport || entries.some(({ site }) => loaded.has(site.file))) return false;
  if ([...flow.files].some((each) => flow.importsOf(each).has(file))) return false;
  const imports = (other: SourceFile): boolean =>
    specifiersIn(other).some((specifier) => project.resolve(other, specifier) === file);
  return !facts.isTest(file) && !project.files.some(imports);
}

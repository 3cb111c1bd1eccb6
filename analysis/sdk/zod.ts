import { KEEPS_KIND, MAKES_OBJECT } from '../catalog/zod-objects.js';
import { derive, type Facts } from '../flow/facts.js';
import type { External, Value } from '../flow/values.js';
import type { Package, Project } from '../project/project.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import type { Node } from '../syntax/nodes.js';
import type { SourceFile } from '../syntax/source-file.js';
import { methodCall } from '../syntax/tree.js';
import { sdk1ReleaseOf } from './releases.js';

/** The lowest version that a range allows, as numbers. Undefined for `*`, a tag or a link. */
export function lowestVersion(range: string | undefined): [major: number, minor: number] | undefined {
  const found = /^(?:npm:.*@)?[\s^~>=v]*(\d+)(?:\.(\d+))?/.exec(range ?? '');
  return found ? [Number(found[1]), Number(found[2] ?? 0)] : undefined;
}

export function isBelow(range: string | undefined, major: number, minor: number): boolean {
  const lowest = lowestVersion(range);
  return lowest !== undefined && (lowest[0] < major || (lowest[0] === major && lowest[1] < minor));
}

/** The major version that `import 'zod'` gives the package. */
export function zodMajorOf(project: Project, pkg: Package): 3 | 4 {
  const declared = project.declaredRange(pkg, 'zod');
  const isOfOneMajor = lowestVersion(declared) && !/\|\||>/.test(declared!);
  const version = isOfOneMajor ? declared : project.lockedVersion(pkg, 'zod');
  if (version) return isBelow(version, 4, 0) ? 3 : 4;
  // SDK 1 brought zod 3 until 1.23, and from then on the latest.
  return runsSdkBelow(project, pkg, 23) ? 3 : 4;
}

/** Whether the package's release of SDK 1 is older than 1.`minor`. */
export function runsSdkBelow(project: Project, pkg: Package, minor: number): boolean {
  return isBelow(sdk1ReleaseOf(project, pkg), 1, minor);
}

const ZOD_IMPORT = /(?:from|import|require)\s*\(?\s*['"](zod(?:\/[\w/-]+)?)['"]/g;
const importsByPackage = new WeakMap<Package, Set<string>>();

/** The entries of zod that a package's own code imports, such as `zod` and `zod/v4`. Tests count only alone. */
export function zodEntriesOf(pkg: Package): Set<string> {
  let entries = importsByPackage.get(pkg);
  if (entries) return entries;
  const files = pkg.files.filter(({ text }) => text.includes('zod') && !isRuntimeCopy(text));
  const shipped = files.filter(({ isTest, text }) => !isTest && text.match(ZOD_IMPORT));
  entries = new Set(
    (shipped.length ? shipped : files).flatMap(({ text }) =>
      Array.from(text.matchAll(ZOD_IMPORT), (found) => found[1]!),
    ),
  );
  importsByPackage.set(pkg, entries);
  return entries;
}

/** Code that imports `zod/v4` alone is the same under either major version, and SDK 2 needs the newer. */
export function staysOnZod3(project: Project, pkg: Package): boolean {
  const entries = [...zodEntriesOf(pkg)];
  return zodMajorOf(project, pkg) === 3 && (entries.includes('zod') || !entries.some((each) => each.includes('v4')));
}

export function majorOfEntry(project: Project, pkg: Package, entry: string): 3 | 4 {
  if (entry === 'zod') return zodMajorOf(project, pkg);
  return entry.startsWith('zod/v3') ? 3 : 4;
}

/** Something of zod's in a schema, or in an object of schemas. */
export function zodEntryAt(facts: Facts, node: Node): External | undefined {
  const values = new Set(facts.valuesOf(node));
  for (const value of values) {
    if (value.kind === 'external' && /^zod(\/|$)/.test(value.module)) return value;
    if (value.kind !== 'object') continue;
    for (const field of facts.flowOf(node.file).read([value], undefined)) values.add(field);
  }
  return undefined;
}

/** The major version of zod that made a schema. Where that is out of sight, the package's. */
export function zodMajorAt(facts: Facts, node: Node): 3 | 4 {
  const { project } = facts;
  const made = zodEntryAt(facts, node);
  const pkg = project.packageOf((made?.site ?? node).file);
  const entries = made ? [made.module] : [...zodEntriesOf(pkg)];
  const [only, ...others] = new Set(entries.map((entry) => majorOfEntry(project, pkg, entry)));
  return only && !others.length ? only : zodMajorOf(project, pkg);
}

/** Whether a value that is given as a schema may be a union, a pipe or another kind that is no object. */
export function mayNotBeObject(facts: Facts, value: Value, seen: Set<Value> = new Set()): boolean {
  if (value.kind !== 'external') return value.kind === 'unknown';
  if (value.path.endsWith('.shape') || seen.has(value)) return false;
  const method = value.site && value.path.endsWith('()') ? methodCall(value.site) : undefined;
  const name = method?.name ?? /(\w+)\(\)$/.exec(value.path)?.[1] ?? '';
  if (!method || !KEEPS_KIND.test(name)) return !MAKES_OBJECT.test(name);
  return facts.valuesOf(method.object).some((each) => mayNotBeObject(facts, each, seen.add(value)));
}

const packagesWithAsyncChecks = derive((facts): Set<Package> => {
  const isAsync = (value: Value): boolean => value.kind === 'function' && value.node.async;
  const checks = facts.flow.libraryCalls.filter(({ site, callee }) => {
    const args: Node[] = 'arguments' in site && /^zod(\/|$)/.test(callee.module) ? site.arguments : [];
    return args.some((each) => facts.valuesOf(each).some(isAsync));
  });
  return new Set(checks.map(({ site }) => facts.project.packageOf(site.file)));
});

/** Whether some schema of the file's package has an async refinement or transform. */
export function checksAsynchronously(facts: Facts, file: SourceFile): boolean {
  return packagesWithAsyncChecks(facts).has(facts.project.packageOf(file));
}

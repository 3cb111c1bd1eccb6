import type { Package, Project } from '../project/project.js';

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
  const sdk =
    project.lockedVersion(pkg, '@modelcontextprotocol/sdk') ?? project.declaredRange(pkg, '@modelcontextprotocol/sdk');
  return !/^[\^>]/.test(sdk ?? '') && isBelow(sdk, 1, 23) ? 3 : 4;
}

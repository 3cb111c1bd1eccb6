// Files that only re-export, at the paths from which a project may import helpers without the index.
import { namesInIndex } from './index-file.js';
import { FILES } from './prepared.js';

/** The path that the docs give for setting up a deployment. */
const DEPLOYMENT_PATH = 'request-state';
const DEPLOYMENT_NAMES = ['bindCallerHeaders', 'ClaimState', 'ignoreCookies', 'shareUsedStates', 'warnIfKeyIsRandom'];

const IMPORTED_PATH = /mcp-runtime\/([\w-]+)(?:\.[cm]?[jt]s)?['"`]/g;

/**
 * The names that each such path must export.
 * @param importers the texts of the project's own files that mention the runtime's folder
 * @param textAt the file that is at a path now, such as an earlier release's
 */
export function forwardersFor(
  names: string[],
  importers: string[],
  textAt: (path: string) => string | undefined,
): Map<string, string[]> {
  const forwarders = new Map<string, string[]>();
  for (const text of importers) {
    for (const [, path] of text.matchAll(IMPORTED_PATH)) {
      if (path === 'index' || Object.hasOwn(FILES, path!)) continue;
      const offered = namesInIndex(textAt(path!) ?? '');
      const used = namesInIndex(text).filter((name) => offered.includes(name));
      forwarders.set(path!, [...new Set([...(forwarders.get(path!) ?? []), ...used])]);
    }
  }
  const asksOverHttp = names.includes('shareUsedStates') || names.includes('warnIfKeyIsRandom');
  if (asksOverHttp || forwarders.has(DEPLOYMENT_PATH)) forwarders.set(DEPLOYMENT_PATH, DEPLOYMENT_NAMES);
  return new Map([...forwarders].filter(([, forwarded]) => forwarded.length > 0));
}

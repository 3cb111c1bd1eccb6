// In a large project most files have nothing to do with MCP, and parsing them would be most of a run.
import { Flow } from './flow.js';
import type { Limits } from './limits.js';
import { isExternal, RUNTIME, SDK, UNREAD } from './values.js';
import type { Project } from '../project/project.js';
import { importersIn, libraryOf, mentionsMcp, usesMcp } from './relevance.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import type { SourceFile } from '../syntax/source-file.js';
import { buildsServer, filesWithUntracedUses, unreadAroundHttp, unreadAroundSdk } from './demands.js';

/** How far up the imports the callers of an untraced use are looked for. */
const IMPORTER_LEVELS = 3;

const ASKS =
  /\.(elicitInput|listRoots|requestSampling)\b|\b(UrlElicitationRequiredError|inputRequired|withInputRounds)\b|\.createMessage\b[^]*maxTokens|method['"]?: *['"`](elicitation\/create|sampling\/createMessage|roots\/list['"`])/;
const SERVES_HTTP = /StreamableHTTPServerTransport|createMcpHandler/;
const LISTS_HEADERS = /allow(ed)?-?headers/i;

/** Asks need the whole program, since any effect counts. Otherwise a file is read once something of MCP depends on it. */
export function flowOfProgram(project: Project, limits: Limits): Flow {
  const files = project.files.filter((file) => !file.isTest);
  const named = usesMcp(project) ? files.filter(mentionsMcp) : [];
  if (!named.length) return flowOf(project, limits, [], () => false);
  const importersOf = importersIn(project);
  const withImporters = (starts: SourceFile[], levels: number): SourceFile[] => {
    const found = new Set(starts);
    for (let level = 0, size = 0; level < levels && found.size > size; level++) {
      const fresh = [...found].slice(size);
      size = found.size;
      for (const importer of fresh.flatMap(importersOf)) found.add(importer);
    }
    return [...found];
  };
  const whole = (): Flow => flowOf(project, limits, withImporters(named, Infinity), () => true);
  const http = named.filter(({ text }) => SERVES_HTTP.test(text));
  const isSmall = files.reduce((size, { text }) => size + text.length, 0) < limits.smallProgram * (http.length ? 6 : 1);
  if (isSmall || named.some(({ text }) => ASKS.test(text))) return whole();

  const headerLists = http.length ? files.filter(({ text }) => LISTS_HEADERS.test(text)) : [];
  const searched = new Map<SourceFile, number>();
  const callersOfUntraced = (flow: Flow): SourceFile[] =>
    filesWithUntracedUses(flow).flatMap((file) => {
      searched.set(file, Math.min((searched.get(file) ?? 0) + 1, IMPORTER_LEVELS));
      return withImporters([file], searched.get(file)!);
    });
  const demands = [unreadAroundSdk, ...(http.length ? [unreadAroundHttp] : [])];
  const starts = [...named, ...headerLists, ...withImporters(http, IMPORTER_LEVELS)];
  const flow = flowOnDemand(project, limits, starts, demands, { lastResort: callersOfUntraced });
  const asks = /\.(createMessage|elicitInput|listRoots|sendRequest|send)$|^Server\(\)\.request$/;
  return flow.libraryCalls.some(({ callee }) => isExternal(callee, SDK, asks) && /^(Server|Context)/.test(callee.path))
    ? whole()
    : flow;
}

/** Tests need the program's files that have to do with MCP, and their own helpers. */
export function flowOfTests(project: Project, limits: Limits, program: Flow): Flow {
  // With no server to be given, a test can only have to do with MCP through the SDK or an error number.
  const matters = (file: SourceFile): boolean =>
    mentionsMcp(file) && (hasServer || /@modelcontextprotocol\/|-32_?0/.test(file.text));
  const hasServer = buildsServer(program);
  const tests = usesMcp(project) ? project.files.filter((file) => file.isTest && matters(file)) : [];
  const follows = (file: SourceFile): boolean => program.files.has(file) || file.isTest;
  return flowOnDemand(project, limits, tests, [unreadAroundSdk], { follows, isExact: false });
}

interface Search {
  /** Imports that are always read. */
  follows?: (file: SourceFile) => boolean;
  /** False where what was assumed about a file before it was read does no harm. */
  isExact?: boolean;
  /** Gives more files to try when the demands are met. */
  lastResort?: (flow: Flow) => SourceFile[];
}

/** @param demands each gives the paths of unread files that the flow has turned out to need */
function flowOnDemand(
  project: Project,
  limits: Limits,
  starts: SourceFile[],
  demands: ((flow: Flow) => string[])[],
  { follows = () => false, lastResort = () => [], isExact = true }: Search,
): Flow {
  const read = new Set(starts);
  const build = (): Flow => flowOf(project, limits, [...read], (file) => read.has(file) || follows(file));
  const scout = build();
  const isNew = (file: SourceFile): boolean => !scout.files.has(file);
  for (let hasGrown = false; ; hasGrown = true) {
    const paths = new Set(demands.flatMap((demand) => demand(scout)));
    const demanded = [...paths].map((path) => project.fileAt(path)!).filter(isNew);
    const missing = demanded.length ? demanded : lastResort(scout).filter(isNew);
    // The scout still holds what it assumed about the files that it had not read.
    if (!missing.length) return hasGrown && isExact ? build() : scout;
    for (const file of missing) read.add(file);
    scout.extend(missing);
  }
}

function flowOf(project: Project, limits: Limits, starts: SourceFile[], follows: (file: SourceFile) => boolean): Flow {
  return new Flow(
    starts,
    (from, specifier) => {
      const library = libraryOf(specifier);
      const file = library === SDK ? undefined : project.resolve(from, specifier);
      if (!file) return /\/mcp-runtime\/index\b/.test(specifier) ? RUNTIME : library;
      if (isRuntimeCopy(file.text)) return RUNTIME;
      return follows(file) ? file : UNREAD + file.path;
    },
    limits,
  );
}

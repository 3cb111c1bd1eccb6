// In a large project most files have nothing to do with MCP, and parsing them would be most of a run.
import { Flow } from './flow.js';
import type { Limits } from './limits.js';
import { RUNTIME, SDK, UNREAD } from './values.js';
import type { Project } from '../project/project.js';
import { importersIn, libraryOf, mentionsMcp, usesMcp } from './relevance.js';
import { specifiersIn } from '../project/read-source.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import type { SourceFile } from '../syntax/source-file.js';
import { buildsServer, filesWithUntracedUses, unreadAroundSdk } from './demands.js';

/** How far up the imports the callers of an untraced use are looked for. */
const IMPORTER_LEVELS = 3;

const ASKS =
  /\.(elicitInput|listRoots|requestSampling)\b|\b(UrlElicitationRequiredError|inputRequired|withInputRounds)\b|\.createMessage\b[^]*maxTokens|method['"]?: *['"`](elicitation\/create|sampling\/createMessage|roots\/list['"`])/;
const SERVES_HTTP = /StreamableHTTPServerTransport|createMcpHandler/;
/** A framework may load such a file by its name alone, as middleware. */
const MAY_GUARD_HTTP = /allow(ed)?-?headers|['"`]initialize['"`]/i;

/**
 * A program that asks or serves HTTP is read whole, since any effect, check or write may count. In any other, a file is
 * read once something of MCP depends on it.
 */
export function flowOfProgram(project: Project, limits: Limits): Flow {
  const files = project.files.filter((file) => !file.isTest);
  const named = usesMcp(project) ? files.filter(mentionsMcp) : [];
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
  const whole = (starts: SourceFile[]): Flow => flowOf(project, limits, withImporters(starts, Infinity), () => true);
  if (named.some(({ text }) => SERVES_HTTP.test(text))) {
    return whole([...named, ...files.filter(({ text }) => MAY_GUARD_HTTP.test(text) && !isRuntimeCopy(text))]);
  }
  const isSmall = (starts: SourceFile[]): boolean => loadsLessThan(project, starts, limits.smallProgram);
  if (named.some(({ text }) => ASKS.test(text)) || (isSmall(named) && isSmall(withImporters(named, Infinity)))) {
    return whole(named);
  }

  const searched = new Map<SourceFile, number>();
  const callersOfUntraced = (flow: Flow): SourceFile[] =>
    filesWithUntracedUses(flow).flatMap((file) => {
      searched.set(file, Math.min((searched.get(file) ?? 0) + 1, IMPORTER_LEVELS));
      return withImporters([file], searched.get(file)!);
    });
  const flow = flowOnDemand(project, limits, named, { lastResort: callersOfUntraced });
  const asks = /^(Server|Context).*\.(createMessage|elicitInput|listRoots|sendRequest|send)$|^Server\(\)\.request$/;
  return flow.callsInto(SDK).some(({ callee }) => asks.test(callee.path)) ? whole(named) : flow;
}

/** Whether these files and all that they import have fewer characters than that. Nothing is parsed to tell. */
function loadsLessThan(project: Project, starts: SourceFile[], characters: number): boolean {
  const loaded = new Set(starts);
  let size = 0;
  for (const file of loaded) {
    if ((size += file.text.length) >= characters) return false;
    for (const specifier of specifiersIn(file)) loaded.add(project.resolve(file, specifier) ?? file);
  }
  return true;
}

/** Tests need the program's files that have to do with MCP, and their own helpers. */
export function flowOfTests(project: Project, limits: Limits, program: Flow): Flow {
  // With no server to be given, a test can only have to do with MCP through the SDK or an error number.
  const matters = (file: SourceFile): boolean =>
    mentionsMcp(file) && (hasServer || /@modelcontextprotocol\/|-32_?0/.test(file.text));
  const hasServer = buildsServer(program);
  const tests = usesMcp(project) ? project.files.filter((file) => file.isTest && matters(file)) : [];
  const follows = (file: SourceFile): boolean => program.files.has(file) || file.isTest;
  return flowOnDemand(project, limits, tests, { follows, isExact: false });
}

interface Search {
  /** Imports that are always read. */
  follows?: (file: SourceFile) => boolean;
  /** False where what was assumed about a file before it was read does no harm. */
  isExact?: boolean;
  /** Gives more files to try when the demands are met. */
  lastResort?: (flow: Flow) => SourceFile[];
}

function flowOnDemand(
  project: Project,
  limits: Limits,
  starts: SourceFile[],
  { follows = () => false, lastResort = () => [], isExact = true }: Search,
): Flow {
  const read = new Set(starts);
  const build = (): Flow => flowOf(project, limits, [...read], (file) => read.has(file) || follows(file));
  const scout = build();
  const isNew = (file: SourceFile): boolean => !scout.files.has(file);
  for (let hasGrown = false; ; hasGrown = true) {
    const paths = new Set(unreadAroundSdk(scout));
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

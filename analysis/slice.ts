// In a large project most files have nothing to do with MCP, and parsing them would be most of a run.
import { Flow } from './flow/flow.js';
import { isExternal, RUNTIME, SDK, UNREAD, type Value } from './flow/values.js';
import type { Project } from './project/project.js';
import { importersIn, libraryOf, mentionsMcp } from './relevance.js';
import { isRuntimeCopy } from './runtime-copy.js';
import type { SourceFile } from './source-file.js';
import type { Node } from './syntax/nodes.js';
import { keyOf } from './syntax/tree.js';

/** A program with less source than this is read whole. */
const SMALL_PROGRAM = 500_000;

const ASKS =
  /\b(elicitInput|listRoots|requestSampling|UrlElicitationRequiredError|inputRequired|withInputRounds)\b|\.createMessage\b[^]*maxTokens|elicitation\/create|sampling\/createMessage|roots\/list['"`]/;
const SERVES_HTTP = /StreamableHTTPServerTransport|createMcpHandler/;
const SDK_CLASS = /^((Mcp)?Server|Client|\w+Transport|\w+Error(Code)?|ErrorCode|)$/;
const SDK_MEMBER =
  /^(tool|prompt|resource|register(Tool|Prompt|Resource)|set(Request|Notification)Handler|getClient\w+|oninitialized|send(Request|Notification|LoggingMessage)|callTool|mcpReq)$/;

/**
 * The flow of as much of the program as can bear on MCP. Asks need all of it, since any effect counts. HTTP needs all
 * that its entries are wired to, where checks and state may hide. Otherwise a file is read once MCP's objects reach it.
 */
export function flowOfProgram(project: Project): Flow {
  const files = project.files.filter((file) => !file.isTest);
  const named = files.filter(mentionsMcp);
  if (!named.length) return flowOf(project, [], () => false);
  const importersOf = importersIn(project);
  const withImporters = (starts: SourceFile[]): SourceFile[] => {
    const found = new Set(starts);
    for (const file of found) for (const importer of importersOf(file)) found.add(importer);
    return [...found];
  };
  const whole = (): Flow => flowOf(project, withImporters(named), () => true);
  const isSmall = files.reduce((size, { text }) => size + text.length, 0) < SMALL_PROGRAM;
  if (isSmall || named.some(({ text }) => ASKS.test(text))) return whole();

  const http = named.filter(({ text }) => SERVES_HTTP.test(text));
  const wired = new Set(http.length ? named : []);
  const follows: Follows = (file, from) => wired.has(from) && !!wired.add(file);
  const flow = flowOnDemand(project, [...named, ...withImporters(http)], follows, (flow) => [
    ...wired,
    ...[...flow.files].filter((file) => exportsSdkObject(flow, file)).flatMap(importersOf),
  ]);
  return flow.libraryCalls.some(({ callee }) => isExternal(callee, SDK, /\.createMessage$/)) ? whole() : flow;
}

/** Tests need the program's files that have to do with MCP, and their own helpers. */
export function flowOfTests(project: Project, program: Flow): Flow {
  const tests = project.files.filter((file) => file.isTest && mentionsMcp(file));
  return flowOnDemand(project, tests, (file) => program.files.has(file) || file.isTest);
}

type Follows = (file: SourceFile, from: SourceFile) => boolean;

/** Starts over when more has to be read, so that no trace of a file's absence is left in the result. */
function flowOnDemand(
  project: Project,
  starts: SourceFile[],
  follows: Follows,
  alsoNeeded: (flow: Flow) => SourceFile[] = () => [],
): Flow {
  const read = new Set(starts);
  for (;;) {
    const flow = flowOf(project, [...read], (file, from) => follows(file, from) || read.has(file));
    const missing = [...filesReachedByMcp(project, flow), ...alsoNeeded(flow)].filter((file) => !flow.files.has(file));
    if (!missing.length) return flow;
    for (const file of missing) read.add(file);
  }
}

function flowOf(project: Project, starts: SourceFile[], follows: Follows): Flow {
  return new Flow(starts, (from, specifier) => {
    const library = libraryOf(specifier);
    const file = library === SDK ? undefined : project.resolve(from, specifier);
    if (!file) return library;
    if (isRuntimeCopy(file.text)) return RUNTIME;
    return follows(file, from) ? file : UNREAD + file.path;
  });
}

function isSdkObject(value: Value): boolean {
  return isExternal(value, SDK, /^((Mcp)?Server|Client|\w+Transport)\(\)|^Context/);
}

/** Whether an importer could get hold of one, or of the SDK itself: as an export, in one, or from calling one. */
function exportsSdkObject(flow: Flow, file: SourceFile): boolean {
  const found = new Set(flow.exportsOf(file));
  for (const value of found) {
    if (value.kind === 'external') {
      if (isSdkObject(value) || (value.module === SDK && SDK_CLASS.test(value.path))) return true;
      continue;
    }
    const made =
      value.kind === 'function' ? flow.returnedBy(value.node) : value.kind === 'class' ? value.self.values : [];
    for (const each of [...made, ...contentsOf(value)]) found.add(each);
  }
  return false;
}

function contentsOf({ fields, parents }: Value): Value[] {
  return [...(fields?.values() ?? []), parents].flatMap((cell) => cell?.values ?? []);
}

/** Unread files that are given an SDK object, give something to the SDK, or give something that is used as one. */
function filesReachedByMcp(project: Project, flow: Flow): SourceFile[] {
  const reached: Value[] = [];
  const withFields = (node: Node): Value[] =>
    flow.valuesOf(node).flatMap((value) => [value, ...(value.kind === 'object' ? contentsOf(value) : [])]);
  for (const { site, callee } of flow.libraryCalls) {
    const isToSdk = callee.module === SDK || callee.module === RUNTIME;
    if (!('arguments' in site) || !(isToSdk || callee.module.startsWith(UNREAD))) continue;
    const given = site.arguments.flatMap((argument) =>
      withFields(argument.type === 'SpreadElement' ? argument.argument : argument),
    );
    if (callee.path.endsWith('Error') || /\.(send|notif|log|request|callTool)/.test(isToSdk ? callee.path : ''))
      continue;
    if (isToSdk) reached.push(...given.filter((value) => value.kind === 'external'));
    else if (given.some(isSdkObject) || flow.sdkValuesAmong(given).some(isSdkObject)) reached.push(callee);
  }
  for (const file of [...flow.files].filter(mentionsMcp)) {
    for (const member of file.nodesOf('MemberExpression')) {
      if (SDK_MEMBER.test(keyOf(member) ?? '')) reached.push(...flow.valuesOf(member.object));
    }
    for (const { superClass } of file.nodesOf('ClassDeclaration'))
      if (superClass) reached.push(...flow.valuesOf(superClass));
  }
  const paths = reached.flatMap((value) =>
    value.kind === 'external' && value.module.startsWith(UNREAD) ? value.module : [],
  );
  return [...new Set(paths)].map((path) => project.fileAt(path.slice(UNREAD.length))!);
}

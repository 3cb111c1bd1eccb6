// Whether every read of a handler's context can be rewritten where it stands.
import { MOVED_FIELDS } from '../../analysis/catalog/sdk-context.js';
import { derive, type Facts } from '../../analysis/flow/facts.js';
import { REGISTRATION } from '../../analysis/catalog/flow-sdk.js';
import { GLOBAL, isExternal, RUNTIME, SDK, type Value } from '../../analysis/flow/values.js';
import type { Package } from '../../analysis/project/project.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { argumentsOf } from '../../analysis/syntax/arguments.js';
import type { Member, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { definitionOf } from '../../analysis/syntax/scope.js';
import {
  descendants,
  isFunction,
  isWritten,
  keyOf,
  methodCall,
  textOf,
  withWrappers,
} from '../../analysis/syntax/tree.js';
import { contextHoldersOf, isContext } from '../../analysis/sdk/contexts.js';
import { registeredFieldUsesOf } from '../../analysis/sdk/registered-fields.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { hasOwnContextTypes } from './context-types.js';
import { passesSchemas } from './handler-patches.js';
import { keepsOldMethods } from './old-methods.js';

interface ContextPlan {
  /** Reads of moved fields, and patterns that take a context apart. */
  reads: Member[];
  patterns: NodeOf<'ObjectPattern'>[];
  /** The registrations whose context is used, or may be. */
  sites: Set<Node>;
  /** The packages whose handlers get the old fields too, since a context goes where it cannot be rewritten. */
  flat: Set<Package>;
  /** The packages whose tests call handlers themselves, with a context that may be empty. */
  faked: Set<Package>;
}

const TELLING_FIELD = /\b(authInfo|requestInfo|sendNotification)\b/;
const CALLS_HANDLERS =
  /_registered[A-Z]|_requestHandlers|\b(register(Tool|Prompt|Resource)|tool|prompt|resource|setRequestHandler)(: *(vi|jest|\(|async|function|mock)|['"]\)| = |\([^)\n]*\) *\{)/;

export const contextPlanOf = derive((facts): ContextPlan => {
  const found: ContextPlan = { reads: [], patterns: [], sites: new Set(), flat: new Set(), faked: new Set() };
  const packageOf = ({ file }: Node): Package => facts.project.packageOf(file);
  const files = facts.files.filter((file) => isOnSdk1(facts, file));
  const holders = contextHoldersOf(facts);
  const links: [Package, Package][] = [];
  for (const node of holders) {
    for (const { site } of facts.sdkValuesOf(node, /^Context$/)) {
      if (site) found.sites.add(site);
      if (site && packageOf(site) !== packageOf(node)) links.push([packageOf(site), packageOf(node)]);
    }
    if (!canRewrite(facts, node, found)) found.flat.add(packageOf(node));
  }
  const untraced = new Set(
    facts.project.files
      .filter((file) => readsUntracedContext(facts, file))
      .map((file) => facts.project.packageOf(file)),
  );
  for (const { site } of facts.sdkCalls(REGISTRATION)) {
    if (!isOnSdk1(facts, site.file)) continue;
    if (!untraced.has(packageOf(site)) && !isOutOfSight(facts, argumentsOf(site)?.at(-1))) continue;
    if (methodCall(site)?.name === 'setNotificationHandler') continue;
    found.sites.add(site);
    found.flat.add(packageOf(site));
  }
  for (const pkg of new Set(holders.map(packageOf))) {
    const own = holders.filter((node) => packageOf(node) === pkg);
    const ownFiles = files.filter((file) => facts.project.packageOf(file) === pkg);
    const tests = pkg.files.filter(({ isTest, text }) => isTest && CALLS_HANDLERS.test(text));
    if (tests.length) found.faked.add(pkg);
    if (hasOwnContextTypes(facts, ownFiles, own) || isFakedByTests(facts, pkg, tests, found)) found.flat.add(pkg);
  }
  for (const site of handlersSetDirectly(facts, files)) {
    found.sites.add(site);
    found.flat.add(packageOf(site));
  }
  // The analysis cannot follow a context through every patch, and a patch may hand on one with fields of its own.
  const patched = files.filter((file) => keepsOldMethods(facts, file) || passesSchemas(facts, file));
  for (const file of patched) found.flat.add(facts.project.packageOf(file));
  for (const pkg of found.flat) {
    for (const pair of links) if (pair.includes(pkg)) pair.forEach((each) => found.flat.add(each));
  }
  // A handler that is declared elsewhere may be typed as one that takes the old fields.
  for (const { site, callee } of facts.sdkCalls(REGISTRATION)) {
    const handler = site.arguments.at(-1);
    const isNamed =
      handler &&
      /^(Identifier|MemberExpression|TSAsExpression)$/.test(handler.type) &&
      !callee.path.endsWith('NotificationHandler');
    if (isNamed && site.file.isTypeScript && found.flat.has(packageOf(site))) found.sites.add(site);
  }
  return found;
});

export function isFlat(facts: Facts, file: SourceFile): boolean {
  return contextPlanOf(facts).flat.has(facts.project.packageOf(file));
}

/** `server._requestHandlers.set(method, handler)` and `resource.readCallback = handler`, where it may read a context. */
function handlersSetDirectly(facts: Facts, files: SourceFile[]): Node[] {
  const mayReadContext = (handler: Node | undefined): boolean => {
    if (!handler || !isFunction(handler)) return !!handler;
    return descendants(handler).some((node) => node.type === 'Identifier' && MOVED_FIELDS.has(node.name));
  };
  const stored = files
    .filter(({ text }) => text.includes('_requestHandlers'))
    .flatMap((file) => file.nodesOf('CallExpression'))
    .filter((call) => {
      const method = methodCall(call);
      const isStore = method?.name === 'set' && textOf(definitionOf(method.object)).includes('_requestHandlers');
      return isStore && mayReadContext(call.arguments[1]);
    });
  const assigned = registeredFieldUsesOf(facts)
    .members.filter((member) => keyOf(member) === 'readCallback' && isWritten(member))
    .map((member) => withWrappers(member).parent)
    .filter((parent) => parent.type === 'AssignmentExpression' && mayReadContext(parent.right));
  return [...stored, ...assigned].filter(({ file }) => !facts.isTest(file));
}

/** A handler that is loaded by a computed name, or that a library made, may read anything. */
function isOutOfSight(facts: Facts, handler: Node | undefined): boolean {
  if (!handler || handler.type === 'SpreadElement' || facts.isTest(handler.file)) return false;
  const values = facts.valuesOf(handler);
  const isMadeUp = (value: Value): boolean =>
    value.kind === 'external' && value.module !== SDK && value.module !== RUNTIME;
  return !values.length || values.some((value) => value.kind === 'unknown' || isMadeUp(value));
}

/** A field that only a context has, read from something that the analysis has lost sight of. */
function readsUntracedContext(facts: Facts, file: SourceFile): boolean {
  if (file.isTest || !TELLING_FIELD.test(file.text) || !isOnSdk1(facts, file) || isRuntimeCopy(file.text)) return false;
  const taken = file.nodesOf('Property').filter(({ parent }) => parent.type === 'ObjectPattern');
  return [...file.nodesOf('MemberExpression'), ...taken].some((read) => {
    if (!TELLING_FIELD.test(keyOf(read) ?? '')) return false;
    const values = facts.valuesOf(read.type === 'Property' ? read.parent : read.object);
    return values.every((value) => value.kind === 'unknown' || isExternal(value, GLOBAL));
  });
}

/** Plain data beside it may be a tool's arguments, which can have a field of the same name. */
function isOnlyContext(values: readonly Value[]): boolean {
  return values.every(isContext);
}

/** Records a read or a pattern. False where the context is used in a way that cannot be rewritten. */
function canRewrite(facts: Facts, node: Node, found: ContextPlan): boolean {
  if (node.type === 'ObjectPattern') {
    const keys = node.properties.map((each) => (each.type === 'Property' ? keyOf(each) : undefined));
    found.patterns.push(node);
    if (keys.includes(undefined) || keys.includes('requestInfo')) return false;
    return !keys.some((key) => MOVED_FIELDS.has(key)) || isOnlyContext(facts.valuesOf(node));
  }
  const outer = withWrappers(node);
  const { parent } = outer;
  switch (parent.type) {
    case 'MemberExpression': {
      const key = keyOf(parent);
      if (parent.object !== outer || (key !== undefined && !MOVED_FIELDS.has(key))) return true;
      if (key === undefined || isWritten(parent) || !isOnlyContext(facts.valuesOf(node))) return false;
      if (!found.reads.includes(parent)) found.reads.push(parent);
      return key !== 'requestInfo' || headerReadFrom(parent) !== undefined;
    }
    case 'CallExpression':
    case 'NewExpression': {
      const callees = facts.valuesOf(parent.callee);
      const isHarmless = (value: Value): boolean =>
        isExternal(value, GLOBAL, /^console\./) || isExternal(value, RUNTIME) || isExternal(value, SDK);
      const isSeen = callees.every((value) => /^(function|class|bound|data)$/.test(value.kind) || isHarmless(value));
      return isSeen && (callees.length > 0 || parent.callee.type === 'Super');
    }
    case 'BinaryExpression':
      return parent.operator !== 'in';
    case 'Property':
      return parent.parent.type === 'ObjectPattern' || !leavesSight(facts, parent.parent);
    default:
      return parent.type !== 'SpreadElement' && parent.type !== 'ForInStatement';
  }
}

/** Whether an object literal is handed straight to a library. */
function leavesSight(facts: Facts, object: Node): boolean {
  const { parent } = withWrappers(object);
  if (parent.type !== 'CallExpression' && parent.type !== 'NewExpression') return false;
  return facts
    .valuesOf(parent.callee)
    .some((value) => value.kind === 'unknown' || (value.kind === 'external' && !value.module.startsWith('<')));
}

/** In `extra.requestInfo?.headers['x-key']`, the whole of it. Other names were never found, since keys were lower case. */
export function headerReadFrom(requestInfo: Member): Member | undefined {
  const headers = withWrappers(requestInfo).parent;
  if (headers.type !== 'MemberExpression' || keyOf(headers) !== 'headers') return undefined;
  const read = headers.parent.type === 'TSNonNullExpression' ? headers.parent.parent : headers.parent;
  if (read.type !== 'MemberExpression' || isWritten(read) || /\(/.test(textOf(read))) return undefined;
  const isLast = /^(ChainExpression|VariableDeclarator|TSAsExpression)$/.test(read.parent.type);
  return isLast && /^[a-z][a-z\d-]*$/.test(keyOf(read) ?? '') ? read : undefined;
}

/** Whether a test makes a context of its own, with a field that the package reads. */
function isFakedByTests(facts: Facts, pkg: Package, callers: SourceFile[], { reads, patterns }: ContextPlan): boolean {
  const isOwn = ({ file }: Node): boolean => facts.project.packageOf(file) === pkg;
  const takers = [...reads.map(({ object }) => object), ...patterns].filter(isOwn);
  const test = facts.files.find((file) => facts.isTest(file));
  if (
    test &&
    takers.some((node) =>
      facts
        .flowOf(test)
        .valuesOf(node)
        .some(({ kind }) => kind === 'object'),
    )
  )
    return true;

  const properties = patterns.filter(isOwn).flatMap((pattern) => pattern.properties as NodeOf<'Property'>[]);
  const taken = properties
    .filter(({ type }) => type === 'Property')
    .map(keyOf)
    .filter((key) => MOVED_FIELDS.has(key));
  const keys = new Set([...reads.filter(isOwn).map(keyOf), ...taken]);
  // A test that imports a helper and names nothing of MCP is not traced, so its text has to tell.
  const helpers = takers.map(({ file }) => /([^/]+)\.\w+$/.exec(file.name)![1]!);
  const importers = pkg.files.filter((file) => {
    return file.isTest && !facts.files.includes(file) && helpers.some((name) => file.text.includes(`/${name}`));
  });
  if (callers.length && taken.length) return true;
  return [...callers, ...importers].some((file) =>
    file.nodesOf('Property').some((each) => each.parent.type === 'ObjectExpression' && keys.has(keyOf(each))),
  );
}

// Requests to another MCP server that may carry the headers of the request being served.
import { ALL_HEADERS, CLIENT_TRANSPORT, HTTP_REQUEST, ONE_HEADER, PROTOCOL_HEADER } from '../catalog/forwarding.js';
import { isOnlyLogged } from '../effects/trace-forward.js';
import { derive, type Facts } from '../flow/facts.js';
import { isExternal, RUNTIME, SDK, type Value } from '../flow/values.js';
import type { Package } from '../project/project.js';
import { isRuntimeCopy } from '../project/runtime-copy.js';
import type { Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import type { SourceFile } from '../syntax/source-file.js';
import { bodyOf, descendants, keyOf, methodCall, propertyOf, stringOf, withWrappers } from '../syntax/tree.js';

export interface Forwarding {
  /** The client transport, or the call that makes the request. */
  site: Invocation;
  /** Where the caller's headers are taken. */
  source: Node;
  /** Where the outgoing headers are given. Empty if that cannot be seen. */
  properties: NodeOf<'Property'>[];
  /** False where the body may be the caller's too, and then needs those headers. */
  sendsOwnMessage: boolean;
}

export const forwardingsOf = derive((facts): Forwarding[] => {
  const { flow, project } = facts;
  if (!facts.sdkCalls(/StreamableHTTPServerTransport$|^createMcpHandler$/).length) return [];
  const sources = new Map<Package, Node | undefined>();
  const writesMessages = filesNearMessages(facts);
  return flow.libraryCalls.flatMap(({ site, callee }): Forwarding[] => {
    if (site.type !== 'CallExpression' && site.type !== 'NewExpression') return [];
    const isTransport = isExternal(callee, SDK, CLIENT_TRANSPORT);
    const isByHand = writesMessages.has(site.file) && HTTP_REQUEST.test(`${callee.module} ${callee.path}`);
    if (!isTransport && !isByHand) return [];
    const properties = openHeadersAt(facts, site, isTransport);
    if (!properties) return [];
    const pkg = project.packageOf(site.file);
    if (!sources.has(pkg)) sources.set(pkg, callerHeadersIn(facts, pkg));
    const source = sources.get(pkg);
    const sendsOwnMessage = isTransport || !passesBodyOn(site);
    return source ? [{ site, source, properties, sendsOwnMessage }] : [];
  });
});

/** Those that write JSON-RPC, and their neighbours: one file may build a request, and another send it. */
function filesNearMessages({ flow }: Facts): Set<SourceFile> {
  const writers = [...flow.files].filter(({ text }) => text.includes('jsonrpc'));
  const builders = writers.filter(
    (file) => !isRuntimeCopy(file.text) && file.nodesOf('ObjectExpression').some(isMessage),
  );
  const importers = [...flow.files].filter((file) => builders.some((each) => flow.importsOf(file).has(each)));
  return new Set([...writers, ...importers, ...builders.flatMap((file) => [...flow.importsOf(file)])]);
}

function isMessage(node: Node): boolean {
  return node.type === 'ObjectExpression' && Boolean(propertyOf(node, 'jsonrpc') && propertyOf(node, 'method'));
}

/** Undefined where the request has no headers but those that the code names. */
function openHeadersAt(facts: Facts, site: Invocation, isTransport: boolean): NodeOf<'Property'>[] | undefined {
  const given = site.arguments.slice(isTransport ? 1 : 0).flatMap((each) => facts.valuesOf(each));
  const options = isTransport ? facts.flow.read(given, 'requestInit') : given;
  const objects = options.filter(({ kind }) => kind === 'object');
  const properties = withSpreads(objects).flatMap((value) => {
    return (
      (value.kind === 'object' && value.node.type === 'ObjectExpression' && propertyOf(value.node, 'headers')) || []
    );
  });
  const open = properties.filter(({ value }) => !isFiltered(facts, value) && !facts.valuesOf(value).every(isClosed));
  if (open.length) return open;
  // Such as `init.headers = …`, or a request that is passed as its own options.
  const isUnseen = !properties.length && !facts.flow.read(objects, 'headers').every(isClosed);
  return isUnseen ? [] : undefined;
}

function withSpreads(values: readonly Value[]): Value[] {
  const all = new Set(values);
  for (const value of all) for (const parent of value.parents?.values ?? []) all.add(parent);
  return [...all];
}

function isFiltered(facts: Facts, node: Node): boolean {
  const call = definitionOf(node);
  const callees = call.type === 'CallExpression' ? facts.valuesOf(call.callee) : [];
  return callees.some((value) => isExternal(value, RUNTIME, 'withoutProtocolHeaders'));
}

/** Whether headers are made of literals in which each name is written out, and none is the protocol's. */
function isClosed(headers: Value): boolean {
  return withSpreads([headers]).every((value) => {
    if (value.kind === 'data' || value.kind === 'constant') return value !== headers || value.kind === 'data';
    if (value.kind !== 'object' || value.node.type !== 'ObjectExpression') return false;
    const literal = value.node;
    const stored = [...(value.fields ?? [])].filter(([, cell]) => cell.values.length);
    return stored.every(([name]) => {
      const isFixed = stringOf(definitionOf(propertyOf(literal, name)?.value ?? literal)) !== undefined;
      return name !== '*' && (!PROTOCOL_HEADER.test(name) || isFixed);
    });
  });
}

/** Whether the function that makes the request reads a request's body, and writes no JSON-RPC request of its own. */
function passesBodyOn(site: Node): boolean {
  const nodes = descendants(bodyOf(site));
  const writesMessage = nodes.some(isMessage);
  return (
    !writesMessage && nodes.some((node) => node.type === 'MemberExpression' && /^(body|pipe)$/.test(keyOf(node) ?? ''))
  );
}

/** The first place that takes all of an incoming request's headers, or one of the protocol's. */
function callerHeadersIn(facts: Facts, pkg: Package): Node | undefined {
  const files = pkg.files.filter((file) => facts.flow.files.has(file) && /[hH]eader/.test(file.text));
  const reads = files.flatMap((file) => [...file.nodesOf('MemberExpression'), ...file.nodesOf('Property')]);
  return reads.find((node) => {
    const key = keyOf(node) ?? '';
    if (node.type === 'Property') {
      const isTaken = node.parent.type === 'ObjectPattern' && ALL_HEADERS.test(key);
      return isTaken && isRequest(facts, node.parent) && isUsedWhole(facts, node.value);
    }
    const call = ONE_HEADER.test(key) ? methodCall(withWrappers(node).parent)?.call : undefined;
    if (call && key !== 'has' && isRequest(facts, node.object))
      return call.arguments.length ? PROTOCOL_HEADER.test(stringOf(call.arguments[0]) ?? '') : key === 'header';
    return ALL_HEADERS.test(key) && isRequest(facts, node.object) && isUsedWhole(facts, node);
  });
}

/** Whatever a library hands to a callback may be a request, and so may what the analysis lost sight of. */
function isRequest(facts: Facts, node: Node): boolean {
  const values = facts.valuesOf(node);
  const mayBe = (value: Value): boolean =>
    value.kind === 'unknown' || (value.kind === 'external' && /<\d>|^Context|Request|IncomingMessage/.test(value.path));
  return !values.length || values.some(mayBe);
}

function isUsedWhole(facts: Facts, headers: Node): boolean {
  const outer = withWrappers(headers);
  const { parent } = outer;
  const isVariable = parent.type === 'VariableDeclarator' || parent.parent.type === 'ObjectPattern';
  const variable = parent.type === 'VariableDeclarator' ? parent.id : outer;
  if (isVariable && variable.type === 'ObjectPattern')
    return variable.properties.some((each) => each.type !== 'Property' || PROTOCOL_HEADER.test(keyOf(each) ?? ''));
  if (isVariable && variable.type === 'Identifier') {
    const binding = bindingOf(variable);
    const uses = binding ? referencesTo(binding).filter(({ start }) => start !== variable.start) : [];
    return uses.some((use) => isUsedWhole(facts, use));
  }
  if (parent.type !== 'MemberExpression' || parent.object !== outer) return !isOnlyLogged(facts, headers);
  const call = methodCall(withWrappers(parent).parent);
  const isMethod = call?.member === parent;
  if (isMethod && !ONE_HEADER.test(call.name)) return true;
  const name = isMethod ? stringOf(call.call.arguments[0]) : keyOf(parent);
  return name === undefined || PROTOCOL_HEADER.test(name);
}

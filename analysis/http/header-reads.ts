// Where code reads a header, known by the header's name and never by what the project calls its variables.
import { sourcesOf } from '../effects/trace-back.js';
import { Trace } from '../effects/trace-forward.js';
import { derive, type Facts } from '../flow/facts.js';
import { isExternal, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { callOf, isWritten, keyOf, methodCall, stringOf } from '../syntax/tree.js';
import { variableOf } from './syntax.js';

/** A fixed string, also behind a constant of another file if the protocol knows it. */
export function fixedString(facts: Facts, node: Node): string | undefined {
  // Of what is passed to a parameter, only the protocol's strings are known.
  if (variableOf(node)?.kind === 'parameter') return undefined;
  const [constant, ...others] = facts.constantsOf(node);
  const known = stringOf(definitionOf(node)) ?? (typeof constant === 'string' && !others.length ? constant : undefined);
  if (known !== undefined || !convertedNamesOf(facts).size) return known;
  return sourcesOf(facts, node)
    .nodes.map((each) => convertedNamesOf(facts).get(each))
    .find(Boolean);
}

/** As in `'Mcp-Session-Id'.toLowerCase()`, after which the flow no longer knows the text. */
const convertedNamesOf = derive((facts): Map<Node, string> => {
  const calls = facts.flow.nodesOf('CallExpression').flatMap((call): [Node, string][] => {
    const method = methodCall(call);
    const parts = method?.name === 'join' && method.object.type === 'ArrayExpression' ? method.object.elements : [];
    const joined = parts.map((part) => stringOf(part) ?? '?').join(stringOf(call.arguments[0]) ?? ',');
    if (/^mcp-[\w-]+$/i.test(joined)) return [[call, joined.toLowerCase()]];
    const isOfName = method?.name === 'toLowerCase' && variableOf(method.object)?.kind !== 'parameter';
    const [name] = isOfName ? facts.constantsOf(method.object) : [];
    return typeof name === 'string' && /^mcp-/i.test(name) ? [[call, name.toLowerCase()]] : [];
  });
  return new Map(calls);
});

/** Whether the headers are those that another server answered with. */
export function isResponseOfUpstream(facts: Facts, headers: Node): boolean {
  const values = facts.valuesOf(headers);
  return (
    values.length > 0 &&
    values.every(
      (each) => each.kind === 'external' && (each.module === 'axios' || /^(fetch)?\(\)\.headers/.test(each.path)),
    )
  );
}

/** The lower-case text by which a member, a destructured property or a call looks something up. */
function nameLookedUpAt(facts: Facts, node: Node): { name: string; owner: Node } | undefined {
  const found = (name: string | undefined, owner: Node): { name: string; owner: Node } | undefined =>
    name === undefined || isResponseOfUpstream(facts, owner) ? undefined : { name: name.toLowerCase(), owner };
  if (node.type === 'MemberExpression') {
    return isWritten(node) ? undefined : found(keyOf(node) ?? fixedString(facts, node.property), node.object);
  }
  if (node.type === 'Property') {
    const name = keyOf(node) ?? fixedString(facts, node.key);
    return node.parent.type === 'ObjectPattern' ? found(name, node.parent) : undefined;
  }
  if (node.type !== 'CallExpression') return undefined;
  const [first, second, third] = node.arguments;
  // As in `header(req, 'x-user')`, where the project's own function reads the header that it is told to.
  if (second && !third && facts.flow.edgesFrom(node).length) return found(fixedString(facts, second), first!);
  const method = methodCall(node);
  const isGetter = method && first && !second && /^(get|header|has)$/.test(method.name);
  return isGetter ? found(fixedString(facts, first), method.object) : undefined;
}

/** The reads of the protocol's own headers, which start with `mcp-`. */
export const protocolHeaderReadsOf = derive((facts): [Node, string][] =>
  [...facts.flow.files].flatMap((file) => {
    const computed = file.nodesOf('MemberExpression').filter((each) => each.computed);
    const patterns = file.nodesOf('ObjectPattern').flatMap(({ properties }) => properties);
    return [...computed, ...patterns, ...file.nodesOf('CallExpression')].flatMap((node): [Node, string][] => {
      const name = nameLookedUpAt(facts, node)?.name;
      return name?.startsWith('mcp-') ? [[node, name]] : [];
    });
  }),
);

/** What a framework passes to a listener, and the SDK to a handler. */
const REQUEST_PATH = /(<0>(\.(req|request|raw))*|^Context\.(requestInfo|http\.req))$/;

export function isRequestHeaders(value: Value): boolean {
  const path = value.kind === 'external' ? value.path : '';
  return /\.headers(Distinct)?$/.test(path) && REQUEST_PATH.test(path.replace(/\.\w+$/, ''));
}

/** The lower-case name of the request header that a node reads. Where the flow cannot tell, it errs by seeing one. */
export function headerReadAt(facts: Facts, node: Node): string | undefined {
  const { name, owner } = nameLookedUpAt(facts, node) ?? {};
  if (!name || !owner || (node.type === 'MemberExpression' && callOf(node))) return undefined;
  const values = facts.valuesOf(owner);
  const paths = values.flatMap((each) => (each.kind === 'external' ? each.path : []));
  if (values.some(isRequestHeaders)) return name;
  const isUnknown = values.some(({ kind }) => kind === 'unknown');
  const source = definitionOf(owner);
  if (source.type === 'MemberExpression' && keyOf(source) === 'headers' && (isUnknown || !paths.length)) return name;
  if ('computed' in node && !node.computed) return undefined;
  const isRequest = node.type === 'CallExpression' && paths.some((path) => REQUEST_PATH.test(path));
  // Hono's `c.get` reads a variable, where Koa's and Express's read a header.
  const isVariable =
    values.some((each) => isExternal(each, 'hono', /<0>$/)) ||
    (node.type === 'CallExpression' && node.arguments.length === 2);
  return (isRequest && !isVariable) || ((isRequest || isUnknown) && name.includes('-')) ? name : undefined;
}

/** Where what these read is got back from an `AsyncLocalStorage`. */
export function readsFromContext(facts: Facts, sources: Node[]): Node[] {
  if (!facts.libraryCalls('node:async_hooks', /\.getStore$/).length) return [];
  const trace = new Trace(facts);
  for (const source of sources) trace.from(source);
  const isStore = (node: Node): boolean => methodCall(definitionOf(node))?.name === 'getStore';
  return [...trace.holders].filter((node) => isStore(node.type === 'MemberExpression' ? node.object : node));
}

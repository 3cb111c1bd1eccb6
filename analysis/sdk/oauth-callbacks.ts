// Traces each authorization code that a client redeems back to the callback that it was read from.
import { derive, type Facts } from '../flow/facts.js';
import { isExternal, RUNTIME, type Value } from '../flow/values.js';
import { argumentsOf } from '../syntax/arguments.js';
import type { Identifier, Invocation, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf } from '../syntax/scope.js';
import { isFunction, keyOf, methodCall, propertyOf, stringOf, textOf, unwrap } from '../syntax/tree.js';
import { isOnSdk1 } from './sides.js';

/** A call that redeems an authorization code and does not pass the callback's `iss`. */
export interface Redemption {
  site: Invocation;
  /** The argument that is the code, or the options that hold it. */
  argument: Node;
  takes: 'code' | 'options';
  /** Undefined where the code may come from somewhere else. */
  reads: CallbackRead[] | undefined;
}

/** An expression that takes `code` out of a URL's query. */
export interface CallbackRead {
  node: Node;
  /** The whole query. Undefined in `req.query('code')`, where it is that call without its argument. */
  query: Node | undefined;
}

const OPTIONS_POSITION: Record<string, number> = { auth: 1, exchangeAuthorization: 1, fetchToken: 2 };
const SEARCH_PARAMS = /(^|\.)(searchParams|URLSearchParams\(\))$/;

export const redemptionsOf = derive((facts): Redemption[] => {
  const redemptions = [...finishAuthCalls(facts), ...callsWithCodeOption(facts)];
  return redemptions.filter(({ site }) => !facts.isTest(site.file));
});

/** Those that would fail on SDK 2, and that no rewrite can mend. */
export function untracedRedemptionsOf(facts: Facts): Node[] {
  return redemptionsOf(facts).flatMap(({ site, reads }) => (reads ? [] : site));
}

function finishAuthCalls(facts: Facts): Redemption[] {
  const known = facts.sdkCalls(/ClientTransport\(\)\.finishAuth$/).map(({ site }) => site);
  const unresolved = facts.files
    .filter(({ text }) => text.includes('finishAuth'))
    .flatMap((file) => file.nodesOf('CallExpression'))
    .filter((site) => methodCall(site)?.name === 'finishAuth' && !facts.flow.edgesFrom(site).length);
  return [...new Set([...known, ...unresolved])].flatMap((site): Redemption[] => {
    const passed = argumentsOf(site);
    if (!passed) return isOnSdk1(facts, site.file) ? [{ site, argument: site, takes: 'code', reads: undefined }] : [];
    const [argument, issuer] = passed;
    if (!argument || issuer || isSearchParams(facts, argument)) return [];
    const reads = readsBehind(facts, argument, new Set());
    // SDK 2 also takes the whole query.
    const isCode = reads || isOnSdk1(facts, site.file) || /code/i.test(textOf(argument));
    return isCode ? [{ site, argument, takes: 'code', reads }] : [];
  });
}

function callsWithCodeOption(facts: Facts): Redemption[] {
  return facts.sdkCalls(/^(auth|exchangeAuthorization|fetchToken)$/).flatMap(({ site, callee }): Redemption[] => {
    const argument = argumentsOf(site)?.[OPTIONS_POSITION[callee.path]!];
    const values = argument ? facts.valuesOf(argument) : [];
    if (!argument || values.some((value) => isExternal(value, RUNTIME))) return [];
    const literals = objectLiteralsAmong(values);
    if (literals.some((literal) => propertyOf(literal, 'iss'))) return [];
    const codes = literals.flatMap((literal) => propertyOf(literal, 'authorizationCode')?.value ?? []);
    if (codes.length) return [{ site, argument, takes: 'options', reads: allReads(facts, codes, new Set()) }];
    const stored = facts.flow.read(values, 'authorizationCode');
    return stored.length ? [{ site, argument, takes: 'options', reads: readsAmong(facts, stored, new Set()) }] : [];
  });
}

function objectLiteralsAmong(values: readonly Value[]): Extract<Node, { type: 'ObjectExpression' }>[] {
  return values.flatMap(
    (value) => (value.kind === 'object' && value.node.type === 'ObjectExpression' && value.node) || [],
  );
}

function allReads(facts: Facts, codes: Node[], seen: Set<Node>): CallbackRead[] | undefined {
  const reads = codes.map((code) => readsBehind(facts, code, seen));
  return reads.length && !reads.includes(undefined) ? reads.flatMap((each) => each ?? []) : undefined;
}

function readsBehind(facts: Facts, code: Node, seen: Set<Node>): CallbackRead[] | undefined {
  const node = definitionOf(code);
  if (seen.has(node) || isEmpty(node)) return [];
  seen.add(node);
  const read = callbackReadAt(facts, node);
  if (read) return [read];
  const sources = sourcesOf(facts, node);
  return sources.length ? allReads(facts, sources, seen) : readsAmong(facts, facts.valuesOf(node), seen);
}

function isEmpty(node: Node): boolean {
  return /^(null|undefined)$/.test(textOf(node)) || stringOf(node) === '';
}

/** The steps that the flow does not follow for a string, or for a request that a framework makes. */
function sourcesOf(facts: Facts, node: Node): Node[] {
  if (node.type === 'LogicalExpression') return node.operator === '&&' ? [node.right] : [node.left, node.right];
  if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate];
  if (node.type === 'CallExpression' && textOf(node.callee) === 'String') return node.arguments;
  const call = methodCall(node);
  if (call?.name === 'toString') return [call.object];
  return node.type === 'Identifier' ? argumentsFor(facts, node) : [];
}

/** What the callers of a function pass for one of its parameters. */
function argumentsFor(facts: Facts, parameter: Identifier): Node[] {
  const binding = bindingOf(parameter);
  if (!binding || !isFunction(binding.declaration)) return [];
  const position = binding.declaration.params.indexOf(binding.identifier);
  const edges = facts.flow.edgesTo(binding.declaration);
  if (position < 0 || edges.some(({ how }) => how !== 'call')) return [];
  return edges.flatMap(({ site }) => ('arguments' in site && site.arguments[position]) || []);
}

/** Plain data among the values is what a variable holds before the callback comes. */
function readsAmong(facts: Facts, values: readonly Value[], seen: Set<Node>): CallbackRead[] | undefined {
  const found = values
    .filter(({ kind }) => kind !== 'data')
    .map((value) => {
      if (value.kind !== 'external') return undefined;
      const reads = callbackReadsOf(facts).filter(({ node }) => facts.valuesOf(node).includes(value));
      return reads.length ? reads : allReads(facts, emittedFor(facts, value.site), seen);
    });
  return found.length && !found.includes(undefined) ? found.flatMap((each) => each ?? []) : undefined;
}

/** The first argument of each `emit` for the event that this `on` or `once` listens to. */
function emittedFor(facts: Facts, listening: Node | undefined): Node[] {
  const eventOf = (call: Node, name: RegExp): string | undefined => {
    const method = methodCall(call);
    const [event] = method && name.test(method.name) ? method.call.arguments : [];
    return event && (stringOf(definitionOf(event)) ?? textOf(event));
  };
  const event = listening && eventOf(listening, /^(on|once|addListener)$/);
  const emits = event ? facts.flow.nodesOf('CallExpression').filter((call) => eventOf(call, /^emit$/) === event) : [];
  return emits.flatMap((call) => call.arguments[1] ?? []);
}

const callbackReadsOf = derive((facts): CallbackRead[] =>
  [...facts.flow.files]
    .filter(({ text }) => /query|params/i.test(text))
    .flatMap((file) => [
      ...file.nodesOf('CallExpression'),
      ...file.identifiersNamed('code').map(({ parent }) => parent),
    ])
    .flatMap((node) => callbackReadAt(facts, node.type === 'Property' ? node.value : node) ?? []),
);

function callbackReadAt(facts: Facts, node: Node): CallbackRead | undefined {
  const call = methodCall(node);
  if (call && stringOf(call.call.arguments[0]) === 'code') {
    if (call.name === 'query' && /\breq$/.test(textOf(call.object))) return { node, query: undefined };
    return call.name === 'get' && isSearchParams(facts, call.object) ? { node, query: call.object } : undefined;
  }
  const owner = node.type === 'MemberExpression' && keyOf(node) === 'code' ? node.object : destructuredForCode(node);
  return owner && isParsedQuery(facts, owner) ? { node, query: owner } : undefined;
}

/** The `query` of `const { code } = query`. */
function destructuredForCode(node: Node): Node | undefined {
  const binding = node.type === 'Identifier' ? bindingOf(node) : undefined;
  if (binding?.kind !== 'const' || binding.declaration.type !== 'VariableDeclarator') return undefined;
  const property = binding.identifier.parent;
  const isCode = property.type === 'Property' && keyOf(property) === 'code';
  return (isCode && property.parent === binding.declaration.id && binding.declaration.init) || undefined;
}

function isSearchParams(facts: Facts, node: Node): boolean {
  const source = definitionOf(node);
  const binding = source.type === 'Identifier' ? bindingOf(source) : undefined;
  const holder = source.type === 'MemberExpression' ? source : binding?.identifier.parent;
  if ((holder?.type === 'MemberExpression' || holder?.type === 'Property') && keyOf(holder) === 'searchParams') {
    return true;
  }
  return facts.valuesOf(node).some((value) => value.kind === 'external' && SEARCH_PARAMS.test(value.path));
}

/** A framework's `req.query`, or `Object.fromEntries` of search parameters. */
function isParsedQuery(facts: Facts, node: Node): boolean {
  const source = definitionOf(node);
  if (source.type === 'CallExpression' && textOf(source.callee) === 'Object.fromEntries') {
    const [entries] = source.arguments;
    return !!entries && isSearchParams(facts, methodCall(unwrap(entries))?.object ?? entries);
  }
  const values = facts.valuesOf(node);
  if (values.some((value) => value.kind === 'external' && /\.query(\(\))?$/.test(value.path))) return true;
  return source.type === 'MemberExpression' && keyOf(source) === 'query' && !objectLiteralsAmong(values).length;
}

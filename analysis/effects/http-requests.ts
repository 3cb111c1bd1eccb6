// Whether a call of an HTTP client is shown to send a GET or a HEAD, and to do nothing else.
import { TAKES_HOOKS, TAKES_METHOD } from '../catalog/libraries/http-clients.js';
import { effectKindOf, hasTrait } from '../catalog/lookup.js';
import { withContents } from '../flow/contents.js';
import { derive, type Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import { nodesReachedFrom } from '../flow/reach.js';
import { type External, GLOBAL, isExternal, type Value } from '../flow/values.js';
import type { Invocation, Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { isInvocation, keyOf, propertyOf, stringOf, textOf, unwrap, withWrappers } from '../syntax/tree.js';
import { mutationAt } from './mutation.js';
import { Run } from './state.js';

/** A `Request` that the project makes, or one that a framework hands to it. */
const REQUEST = /(\bRequest\(\)|<\d>(\.req|\.request)?(\.raw)?|^Context\.http\.req)(\.clone\(\))?$/;
/** Some clients choose another method where there is a body. */
const BODY_OPTIONS = ['body', 'json', 'form'];

/** The same is asked of a call that sets a client's hooks. False for any call that has to do with neither. */
export function mayDoMoreThanGet(facts: Facts, callee: External, call: Invocation | undefined): boolean {
  if (TAKES_METHOD.get(callee.module)?.test(callee.path) && !(call && isGet(facts, callee, call))) return true;
  const takesHooks = TAKES_HOOKS.get(callee.module);
  if (!takesHooks) return false;
  const sends = /^(read|query)$/.test(effectKindOf(callee));
  if (sends && clientsWithActiveHooks(facts).has(callee.module)) return true;
  return (sends || takesHooks.test(callee.path)) && call !== undefined && mayAct(facts, call.arguments);
}

function isGet(facts: Facts, { module, path }: External, call: Invocation): boolean {
  const [first, second] = call.arguments;
  if (!first || call.arguments.some(({ type }) => type === 'SpreadElement')) return false;
  if (facts.valuesOf(first).some((each) => each.kind === 'external' && REQUEST.test(each.path))) return false;
  // These also take their options in the address's place.
  const takesOptionsFirst = /^(axios|got|undici)$/.test(module) && path !== 'fetch' && !isAddress(facts, first);
  const options = second ?? (takesOptionsFirst ? first : undefined);
  const literal = options && unchangedLiteral(options, call);
  if (options && !literal) return false;
  const method = literal && propertyOf(literal, 'method')?.value;
  if (method) return /^(GET|HEAD)$/i.test(stringOf(method) ?? '');
  // An instance may have been given another default.
  if (path.includes('()') || (takesOptionsFirst && second)) return false;
  const values = literal ? facts.valuesOf(literal) : [];
  return ['method', ...BODY_OPTIONS].every((name) => !facts.flow.read(values, name).length);
}

function isAddress(facts: Facts, node: Node): boolean {
  if (/^(Literal|TemplateLiteral|BinaryExpression)$/.test(definitionOf(node).type)) return true;
  const values = facts.valuesOf(node);
  return values.length > 0 && values.every((each) => isExternal(each, GLOBAL, /^URL\(\)(\.href|\.toString\(\))?$/));
}

/** The object literal that the options are, where nothing can have given it another method. */
function unchangedLiteral(options: Node, call: Invocation): NodeOf<'ObjectExpression'> | undefined {
  const literal = definitionOf(options);
  if (literal.type !== 'ObjectExpression') return undefined;
  if (literal.properties.some((each) => each.type !== 'Property' || keyOf(each) === undefined)) return undefined;
  const given = unwrap(options);
  const binding = given.type === 'Identifier' ? bindingOf(given) : undefined;
  if (!binding) return literal;
  const keepsMethod = (reference: Node): boolean => {
    const { parent } = withWrappers(reference);
    if (parent.type === 'MemberExpression') return (keyOf(parent) ?? 'method') !== 'method';
    return isInvocation(parent) && textOf(parent.callee) === textOf(call.callee);
  };
  const isDirect = withWrappers(literal).parent === binding.declaration;
  return isDirect && referencesTo(binding).every(keepsMethod) ? literal : undefined;
}

/** The modules for which the project has an interceptor or a hook that may have an effect, such as signing in again. */
const clientsWithActiveHooks = derive((facts): Set<string> => {
  const active = [...TAKES_HOOKS].filter(([module, path]) =>
    facts.libraryCalls(module, path).some(({ site }) => !facts.isTest(site.file) && mayAct(facts, site.arguments)),
  );
  return new Set(active.map(([module]) => module));
});

/** Whether a function among these arguments may keep something, or call a library's function that is not harmless. */
function mayAct(facts: Facts, args: Node[]): boolean {
  const isSealed = (value: Value): boolean => value.kind !== 'list' && (value.kind !== 'object' || !!value.class);
  const given = args.flatMap((each) => facts.valuesOf(each));
  const hooks = functionsAmong([...withContents(given, new Set(), isSealed)]);
  if (!hooks.length) return false;
  const run = new Run(facts, nodesReachedFrom(facts, hooks), hooks);
  return run.nodes.some((node) => {
    if (run.changesShared(node) && !areAll(mutationAt(facts, node)!.values, isGivenToHook)) return true;
    return isInvocation(node) && !areAll(facts.valuesOf(node.callee), isHarmlessCallee);
  });
}

const areAll = (values: readonly Value[], test: (value: Value) => boolean): boolean =>
  values.length > 0 && values.every(test);

/** A part of the request or the response that a hook is given. */
function isGivenToHook(value: Value): boolean {
  return value.kind === 'external' && TAKES_HOOKS.has(value.module) && /<\d>/.test(value.path);
}

function isHarmlessCallee(callee: Value): boolean {
  if (callee.kind !== 'external') return callee.kind !== 'unknown';
  if (isGivenToHook(callee) && /\.(set|get|has|to[A-Z]\w*)$/.test(callee.path)) return true;
  return /^(pure|log)$/.test(effectKindOf(callee)) || hasTrait(callee, 'clock') || hasTrait(callee, 'random');
}

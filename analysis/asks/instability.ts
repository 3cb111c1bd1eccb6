// Whether a node may give another value when a handler runs again in a later round.
import { effectKindOf } from '../catalog/lookup.js';
import { isDeclaredPrimitive, isReadingMethod } from '../effects/built-ins.js';
import { callsWithTrait, effectKindAt } from '../effects/calls.js';
import { Run } from '../effects/state.js';
import { isOnlyLogged } from '../effects/trace-forward.js';
import { propertyReadAt } from '../flow/contents.js';
import type { Facts } from '../flow/facts.js';
import { withCallees } from '../flow/reach.js';
import { GLOBAL, SDK } from '../flow/values.js';
import type { Call, Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { callOf, descendants, keyOf, methodCall, ownNodes, withWrappers } from '../syntax/tree.js';
import { losesNarrowing } from './narrowing.js';
import { changesWhileServing } from './serving.js';

const NEVER_FAILS = ['clock', 'random', 'sameInProcess'] as const;
const TEXT_METHOD = /^(replace(All)?|trim\w*|to(Lower|Upper)Case|(starts|ends)With|split)$/;

/** A `read` is unstable too, but is a call whose result `once` can record. */
export function instabilityAt(facts: Facts, run: Run, node: Node): 'unstable' | 'read' | undefined {
  // A helper that changes data may be handed text too, which nothing can change.
  if ((node.type === 'Identifier' && isConstantText(node)) || isMethodOfText(facts, node)) return undefined;
  const kind = effectKindAt(facts, node);
  const isUnstable =
    kind === 'read' ||
    kind === 'query' ||
    changesWhileServing(facts).areReadAt(node, run) ||
    readsLibraryState(facts, run, node);
  if (!isUnstable || (node.type === 'MemberExpression' && isDeclaredPrimitive(facts, node.object))) return undefined;
  // Whether a read of a file or a server fails is a result too.
  const mayFail = /^(read|query)$/.test(kind) && !NEVER_FAILS.some((trait) => callsWithTrait(facts, node, trait));
  if (!mayFail && isOnlyLogged(facts, node)) return undefined;
  return kind === 'read' && canBeRecorded(facts, node) ? 'read' : 'unstable';
}

function isMethodOfText(facts: Facts, member: Node): boolean {
  const call = member.type === 'MemberExpression' && TEXT_METHOD.test(keyOf(member) ?? '') ? callOf(member) : undefined;
  return call !== undefined && isReadingMethod(facts, call);
}

function isConstantText(name: Node): boolean {
  const value = definitionOf(name);
  return /^(TemplateLiteral|BinaryExpression)$/.test(value.type) || (value.type === 'Literal' && !('regex' in value));
}

/** The whole of `accepted.has(id)`, given a part of what it is called on. It gives a boolean, which `once` can record. */
export function membershipTestAround(facts: Facts, node: Node): Call | undefined {
  let part = withWrappers(node);
  while (part.parent.type === 'MemberExpression' && part.parent.object === part) part = withWrappers(part.parent);
  const test = methodCall(callOf(part) ?? node);
  if (!test || !/^(has|includes)$/.test(test.name) || test.member.optional) return undefined;
  const isBuiltIn = effectKindAt(facts, test.call) === 'pure' && !facts.flow.edgesFrom(test.call).length;
  return isBuiltIn && canBeRecorded(facts, test.call) ? test.call : undefined;
}

/** A library's object may change by itself, and each round is a request with an id of its own. */
function readsLibraryState(facts: Facts, run: Run, node: Node): boolean {
  if (!propertyReadAt(node) || callOf(node)) return false;
  const { parent } = withWrappers(node);
  if (parent.type === 'MemberExpression' && parent.object === withWrappers(node)) return false;
  if (parent.type === 'Property' && keyOf(parent) === 'relatedRequestId') return false;
  return facts.valuesOf(node).some((value) => {
    if (value.kind !== 'external') return false;
    if (value.module === SDK) return /^(Context\.(requestId|mcpReq\.id)$|Registered)/.test(value.path);
    const isInert =
      (value.module === GLOBAL && !value.path.startsWith('Abort')) ||
      !value.owner ||
      /^(pure|log)$/.test(effectKindOf(value));
    return !isInert && value.site !== undefined && !run.owns(value);
  });
}

/** A replay skips the call with its arguments. Moving it into an arrow function must not strand an `await` either. */
export function canBeRecorded(facts: Facts, call: Node): boolean {
  const inside = descendants(call);
  if (inside.some(({ type }) => type === 'AwaitExpression' || type === 'YieldExpression')) return false;
  const alone = new Run(facts, withCallees(facts, ownNodes(call)));
  if (alone.nodes.some((node) => alone.changesShared(node))) return false;
  return !call.file.isTypeScript || !losesNarrowing(call);
}

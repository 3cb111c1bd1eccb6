// Where a value may go on to from a place at which the forward trace cannot follow it exactly.
import type { Facts } from '../flow/facts.js';
import { runsTarget } from '../flow/reach.js';
import { SDK, type Value } from '../flow/values.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { callOf, enclosingFunction, isFunction, isInvocation, methodCall, unwrap } from '../syntax/tree.js';
import { effectKindAt } from './calls.js';
import { promisesSettledAt } from './effects.js';

export interface Beyond {
  /** Expressions that may be made from it. */
  results: Node[];
  /** Parameters, variables and properties that may come to hold it. */
  places: Node[];
}

const NOWHERE: Beyond = { results: [], places: [] };

/** @param isMadeInRun whether a library's object may be one that the traced code has made, and so can fill */
export function beyond(facts: Facts, node: Node, isMadeInRun: (site: Node) => boolean): Beyond {
  const parent = node.parent.type === 'SpreadElement' ? node.parent.parent : node.parent;
  const callersOfOwner = (): Node[] =>
    facts.flow.edgesTo(enclosingFunction(node)!).flatMap((edge) => (runsTarget(facts, edge) ? edge.site : []));
  switch (parent.type) {
    case 'TaggedTemplateExpression':
      return { results: [parent], places: [] };
    case 'Property':
      return parent.key === node ? { results: [parent.parent], places: [] } : NOWHERE;
    case 'MemberExpression':
      return parent.object === node && callOf(parent) ? { results: [callOf(parent)!], places: [] } : NOWHERE;
    case 'YieldExpression':
      return { results: callersOfOwner(), places: [] };
    case 'ReturnStatement':
    case 'ArrowFunctionExpression':
      // A library may hand on what its callback returns, as a schema does with a default.
      return { results: callersOfOwner().filter((site) => effectKindAt(facts, site) === 'pure'), places: [] };
    default:
      return isInvocation(parent) && parent.callee !== node ? beyondCall(facts, parent, isMadeInRun) : NOWHERE;
  }
}

function beyondCall(facts: Facts, call: Invocation, isMadeInRun: (site: Node) => boolean): Beyond {
  const targets = facts.flow
    .edgesFrom(call)
    .flatMap(({ how, target }) => (how === 'call' && isFunction(target) ? target : []));
  const receiver = methodCall(call)?.object;
  const keepsIt = (value: Value): boolean =>
    value.kind === 'external' && value.module !== SDK && !!value.site && isMadeInRun(value.site);
  const isFilled = receiver !== undefined && facts.valuesOf(receiver).some(keepsIt);
  return {
    results: [...promisesSettledAt(facts, call), ...(isFilled ? [call] : [])],
    places: [...targets.flatMap(({ params }) => params), ...(isFilled ? [holderOf(receiver)] : [])],
  };
}

/** `url` in `url.searchParams`, where the property belongs to the library. */
function holderOf(receiver: Node): Node {
  const at = unwrap(receiver);
  return at.type === 'MemberExpression' && unwrap(at.object).type !== 'ThisExpression' ? holderOf(at.object) : at;
}

import type { Facts } from '../flow/facts.js';
import { nodesIn } from '../flow/reach.js';
import type { Server } from './servers.js';
import type { Invocation } from '../syntax/nodes.js';
import { isFunction } from '../syntax/tree.js';

/** Where a server comes to be, and so can be wrapped: its class's `super()`, each `new`, or a framework's call. */
export function constructionsOf(facts: Facts, { site }: Server): Invocation[] {
  if ('arguments' in site) return [site];
  const constructors = site.body.body.flatMap((member) => {
    return member.type === 'MethodDefinition' && member.kind === 'constructor' && isFunction(member.value)
      ? member.value
      : [];
  });
  const superCalls = constructors.flatMap(nodesIn).flatMap((node) => {
    return node.type === 'CallExpression' && node.callee.type === 'Super' ? node : [];
  });
  if (superCalls.length) return superCalls;
  const instances = facts.valuesOf(site).flatMap((value) => (value.kind === 'class' ? value.self.values : []));
  return instances.flatMap((each) => (each.kind === 'object' && each.node.type === 'NewExpression' ? each.node : []));
}

// What an effect that follows a failed ask comes down to, beside the effects that came before the ask.
import { APPENDS, DESTROYING_TEXT, DESTROYS, RELEASES, RELEASING_QUERY } from '../../catalog/clean-up.js';
import { FILE_SYSTEM_MODULES } from '../../catalog/libraries/node.js';
import { effectAt } from '../../effects/effects.js';
import { mutationAt } from '../../effects/mutation.js';
import { placesChangedBy, Run } from '../../effects/state.js';
import type { Facts } from '../../flow/facts.js';
import { withCallees } from '../../flow/reach.js';
import type { External } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../../syntax/scope.js';
import { contains, methodCall, ownNodes, stringOf, textOf } from '../../syntax/tree.js';

/** Whether all that it does is add to a file, release a lock or a transaction, or change what `earlier` changed. */
export function onlyCleansUp(facts: Facts, effect: Node, earlier: Node[]): boolean {
  const changed = new Set(earlier.flatMap((each) => stepsOf(facts, each)).flatMap((step) => ownersAt(facts, step)));
  return stepsOf(facts, effect).every((step) => {
    const owners = ownersAt(facts, step);
    if (owners.length) return owners.every((owner) => changed.has(owner));
    const isRelease = RELEASES.test(nameCalledAt(facts, step)) || RELEASING_QUERY.test(textsGivenTo(step)[0] ?? '');
    return appends(facts, step) || (isRelease && earlier.length > 0);
  });
}

/** Whether it deletes something outside the process that is not seen to have been made by `earlier`. */
export function destroysOtherData(facts: Facts, effect: Node, earlier: Node[]): boolean {
  const destroying = stepsOf(facts, effect).filter((step) => {
    const says = DESTROYS.test(nameCalledAt(facts, step)) || textsGivenTo(step).some((t) => DESTROYING_TEXT.test(t));
    return says && !appends(facts, step) && !ownersAt(facts, step).length;
  });
  const named = variablesGivenTo(effect);
  const madeIt = (maker: Node, step: Node): boolean => {
    if (named.some(({ declaration }) => declaration.type === 'VariableDeclarator' && contains(declaration, maker)))
      return true;
    const writes = stepsOf(facts, maker).filter((each) => !appends(facts, each));
    const isSameStore = writes.some((each) => moduleAt(facts, each) === moduleAt(facts, step));
    const isSameName = firstArgumentOf(maker) === firstArgumentOf(effect);
    return isSameStore && (isSameName || variablesGivenTo(maker).some((each) => named.includes(each)));
  };
  return destroying.some((step) => !earlier.some((maker) => madeIt(maker, step)));
}

/** The calls of libraries and the writes that make up an effect. */
function stepsOf(facts: Facts, effect: Node): Node[] {
  const run = new Run(facts, withCallees(facts, 'arguments' in effect ? [effect] : ownNodes(effect)));
  return run.nodes.filter((node) => (effectAt(facts, run, node) ?? 'register') !== 'register');
}

function ownersAt(facts: Facts, step: Node): object[] {
  const mutation = mutationAt(facts, step);
  return mutation ? placesChangedBy(facts, mutation).map(({ owner }) => owner) : [];
}

function librariesAt(facts: Facts, step: Node): External[] {
  const callees = 'callee' in step ? facts.valuesOf(step.callee) : [];
  return callees.filter((each) => each.kind === 'external');
}

function moduleAt(facts: Facts, step: Node): string | undefined {
  return librariesAt(facts, step)[0]?.module.replace(/\/promises$/, '');
}

function appends(facts: Facts, step: Node): boolean {
  const callees = librariesAt(facts, step);
  return (
    callees.length > 0 && callees.every((each) => FILE_SYSTEM_MODULES.includes(each.module) && APPENDS.test(each.path))
  );
}

function nameCalledAt(facts: Facts, step: Node): string {
  return methodCall(step)?.name ?? librariesAt(facts, step)[0]?.path.split('.').at(-1) ?? '';
}

/** The start of each text among a call's arguments, such as a query or an HTTP method. */
function textsGivenTo(step: Node): string[] {
  return argumentNodesOf(step).flatMap((node) => {
    return (node.type === 'TemplateLiteral' ? node.quasis[0]!.value.raw : stringOf(node)) ?? [];
  });
}

function variablesGivenTo(call: Node): Binding[] {
  return argumentNodesOf(call).flatMap(
    (node) => (node.type === 'Identifier' && isVariable(node) && bindingOf(node)) || [],
  );
}

function argumentNodesOf(call: Node): Node[] {
  return 'arguments' in call ? call.arguments.flatMap(ownNodes) : [];
}

function firstArgumentOf(call: Node): string {
  return 'arguments' in call && call.arguments[0] ? textOf(call.arguments[0]) : '';
}

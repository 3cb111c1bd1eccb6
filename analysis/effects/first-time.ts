// Code that fills a place only while it is empty, as a lazy singleton or a memo does, and so runs once for each key.
import { deriveFor, type Facts } from '../flow/facts.js';
import { nodesIn } from '../flow/reach.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import {
  bare,
  type Body,
  bodyOf,
  closest,
  contains,
  descendants,
  isFunction,
  keyOf,
  methodCall,
  ownNodes,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import { isLogCall } from './logging.js';

export interface Filling {
  /** The mutation, as `mutationAt` takes it. */
  write: Node;
  key: Node | undefined;
  value: Node;
  /** What runs only while the place is empty. */
  code: Node[];
}

/** A place in the source's own words: `a.b`, or `a` with the key of `a[key]` and `a.get(key)`. */
interface Slot {
  store: Node;
  key?: Node;
}

export const fillingsIn = deriveFor((facts, body: Body): Filling[] =>
  nodesIn(body)
    .flatMap((node) => fillingAt(facts, node) ?? [])
    .filter((each) => !isSpending(each)),
);

/** The fillings that the node is a part of. */
export function fillingsAround(facts: Facts, node: Node): Filling[] {
  return fillingsIn(facts, bodyOf(node)).filter(({ code }) => code.some((each) => contains(each, node)));
}

function fillingAt(facts: Facts, node: Node): Filling | undefined {
  const method = methodCall(node);
  const [key, value = key] = method && /^(set|add)$/.test(method.name) ? method.call.arguments : [];
  if (key && value) return filling(facts, node, { store: method!.object, key }, value);
  if (node.type !== 'AssignmentExpression') return undefined;
  const write = unwrap(node.left);
  const slot = slotOf(write);
  if (/^(\?\?|\|\|)=$/.test(node.operator)) return { write, key: slot.key, value: node.right, code: [node] };
  return node.operator === '=' ? filling(facts, write, slot, node.right) : undefined;
}

function filling(facts: Facts, write: Node, slot: Slot, value: Node): Filling | undefined {
  const isSlot = (node: Node): boolean => [node, firstValueOf(node)].some((each) => isSameSlot(slotOf(each), slot));
  const stored = firstValueOf(value);
  const found = { write, key: slot.key, value };
  if (stored.type === 'LogicalExpression' && stored.operator !== '&&' && isSlot(stored.left)) {
    return { ...found, code: [write, stored.right] };
  }
  const isEarlierLocal = (name: Node): boolean => {
    const declared = name.type === 'Identifier' ? bindingOf(name)?.identifier : undefined;
    const guard = closest(write, ({ type }) => type === 'IfStatement');
    return !!declared && !!guard && bodyOf(declared) === bodyOf(write) && !contains(guard, declared);
  };
  // A caller that can tell the first time from later ones, as with a ticket that is used up, is no mere filling.
  const hidesWhich = (node: Node): boolean => {
    const result = node.type === 'ReturnStatement' && node.argument ? bare(node.argument) : undefined;
    const assigned = node.type === 'AssignmentExpression' ? unwrap(node.left) : undefined;
    if (assigned && isEarlierLocal(assigned) && !isSlot(assigned) && textOf(assigned) !== textOf(bare(value)))
      return false;
    return !result || isSlot(result) || textOf(result) === textOf(bare(value)) || contains(result, write);
  };
  for (let at = write; !isFunction(at) && at.type !== 'Program'; at = at.parent) {
    const { parent } = at;
    if (parent.type === 'IfStatement' && parent.consequent === at && !parent.alternate) {
      const missing = missingIn(parent.test);
      if (missing && isSlot(missing) && ownNodes(at).every(hidesWhich)) return { ...found, code: [at] };
    }
    if (parent.type !== 'BlockStatement') continue;
    const exit = parent.body.findIndex((each) => each.end <= at.start && isExitIf(facts, each, isSlot));
    const rest = parent.body.slice(exit);
    if (exit >= 0 && rest.flatMap(ownNodes).every(hidesWhich)) return { ...found, code: rest.slice(1) };
  }
  return undefined;
}

/** Where a caller is turned away once the place is filled, as with a code that is used, the first time is no secret. */
function isSpending({ write, value }: Filling): boolean {
  const store = bare(methodCall(write)?.object ?? slotOf(write).store);
  const name = store.type === 'MemberExpression' ? keyOf(store) : textOf(store);
  const namesPlace = (node: Node): boolean =>
    descendants(node).some((each) => each.type === 'Identifier' && each.name === name);
  return write.file.identifiersNamed(name ?? '').some((use) => {
    const test = closest(use, ({ type }) => /(Statement|UnaryExpression|ArrowFunctionExpression)$/.test(type));
    if (test?.type !== 'IfStatement' || !contains(test.test, use) || contains(test, write)) return false;
    if (comparedWithNothing(test.test, '==')) return false;
    return ownNodes(test.consequent).some((exit) => {
      const result = exit.type === 'ReturnStatement' ? exit.argument : undefined;
      return (
        exit.type === 'ThrowStatement' ||
        (!!result && !namesPlace(result) && textOf(result) !== textOf(value) && !contains(result, write))
      );
    });
  });
}

/** `if (cached) return cached;` */
function isExitIf(facts: Facts, statement: Node, isSlot: (node: Node) => boolean): boolean {
  if (statement.type !== 'IfStatement' || statement.alternate) return false;
  const { test, consequent } = statement;
  const steps = consequent.type === 'BlockStatement' ? consequent.body : [consequent];
  const logs = (step: Node): boolean => step.type === 'ExpressionStatement' && isLogCall(facts, bare(step.expression));
  const isPresent = isSlot(comparedWithNothing(test, '!=') ?? test);
  return isPresent && steps.at(-1)?.type === 'ReturnStatement' && steps.slice(0, -1).every(logs);
}

function missingIn(test: Node): Node | undefined {
  return test.type === 'UnaryExpression' && test.operator === '!' ? test.argument : comparedWithNothing(test, '==');
}

function comparedWithNothing(test: Node, operator: string): Node | undefined {
  const isComparison = test.type === 'BinaryExpression' && test.operator.startsWith(operator);
  return isComparison && /^(undefined|null|void 0)$/.test(textOf(test.right)) ? test.left : undefined;
}

function slotOf(expression: Node): Slot {
  const node = bare(expression);
  if (node.type === 'MemberExpression' && node.computed) return { store: node.object, key: node.property };
  if (node.type === 'BinaryExpression' && node.operator === 'in') return { store: node.right, key: node.left };
  const method = methodCall(node);
  const [key] = method && /^(get|has)$/.test(method.name) ? method.call.arguments : [];
  return key ? { store: method!.object, key } : { store: node };
}

function isSameSlot(a: Slot, b: Slot): boolean {
  const text = (node: Node | undefined): string | undefined => node && textOf(unwrap(node));
  return text(a.store) === text(b.store) && text(a.key) === text(b.key);
}

/** What a local variable starts as. */
function firstValueOf(node: Node): Node {
  const name = bare(node);
  const binding = name.type === 'Identifier' ? bindingOf(name) : undefined;
  const declarator = binding?.declaration as NodeOf<'VariableDeclarator'> | undefined;
  const isLocal = declarator?.type === 'VariableDeclarator' && bodyOf(declarator) === bodyOf(name);
  return bare((isLocal && declarator.id === binding!.identifier && declarator.init) || name);
}

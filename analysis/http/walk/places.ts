// Reads and writes of variables and properties.
import { ANSWER_PROPERTIES, SESSION_HEADER } from '../../catalog/http-exchange.js';
import { isChangedAnywhere } from '../../effects/changes.js';
import type { Identifier, Member, Node } from '../../syntax/nodes.js';
import { bindingOf, definitionOf } from '../../syntax/scope.js';
import { closest, isField, isFunction, keyOf, unwrap } from '../../syntax/tree.js';
import { fixedString } from '../header-reads.js';
import { callProject } from './project-calls.js';
import { TRUE } from './conditions.js';
import { evaluate } from './expressions.js';
import { opaque, readOfRequest } from './request.js';
import { lookUpSession, readOfSession, readTable, writeTable } from './sessions.js';
import {
  type Choice,
  type Composite,
  constant,
  From,
  isComposite,
  isNothing,
  listOf,
  NOTHING,
  only,
  roleOf,
  type Term,
  textIn,
  traitsOf,
} from './terms.js';
import type { Walk } from './walk.js';

const DEEPEST_LITERAL = 3;

export function readVariable(walk: Walk, node: Identifier): Choice {
  const binding = bindingOf(node);
  if (!binding && node.name === 'undefined') return NOTHING;
  const known = binding && walk.variables.get(binding);
  return (
    known ?? only(fixedValueOf(walk, node) ?? walk.symbol(`variable ${walk.shared.name(binding ?? node.name)}`, 0))
  );
}

/** What start-up has made, where that is a literal which nothing changes. */
function fixedValueOf(walk: Walk, node: Node, depth: number = 0): Term | undefined {
  const { facts } = walk;
  const definition = definitionOf(node);
  if (definition.type === 'Literal') return constant(definition.value);
  const name = fixedString(facts, node);
  if (name && /^mcp-/i.test(name)) return constant(name);
  const [value, ...others] = facts.valuesOf(node);
  const mayBe = others.length
    ? facts
        .constantsOf(node)
        .map(String)
        .filter((each) => each.toLowerCase() === SESSION_HEADER)
    : [];
  if (mayBe.length) return { ...walk.symbol(`value ${walk.shared.name(definition)}`, 0), mayBe };
  if (!value || others.length || depth > DEEPEST_LITERAL) return undefined;
  if (value.kind === 'constant') return constant(value.value);
  if (value.kind === 'function')
    return { ...walk.symbol(`function ${walk.shared.name(value.node)}`, 0), runs: value.node };
  if (value.kind !== 'list' && value.kind !== 'object') return undefined;
  const made = value.node;
  const part = (each: Node): Choice =>
    only(fixedValueOf(walk, each, depth + 1) ?? walk.symbol(`value ${walk.shared.name(each)}`, 0));
  const isWrittenOut = (parts: (Node | null)[]): parts is Node[] =>
    parts.every((each) => each && each.type !== 'SpreadElement' && !('computed' in each && each.computed)) &&
    !isChangedAnywhere(facts, { owner: value });
  if (made.type === 'NewExpression' && value.kind === 'list' && made.arguments[0] && isWrittenOut([])) {
    return fixedValueOf(walk, made.arguments[0], depth + 1);
  }
  if (made.type === 'ArrayExpression' && isWrittenOut(made.elements)) return listOf(made, made.elements.map(part));
  if (made.type !== 'ObjectExpression' || !isWrittenOut(made.properties)) return undefined;
  const fields = made.properties.flatMap((each): [string, Choice][] => {
    return each.type === 'Property' ? [[keyOf(each)!, part(each.value)]] : [];
  });
  return { kind: 'object', node: made, fields: new Map(fields), rest: [] };
}

export function selfAt(walk: Walk, node: Node): Choice {
  const owner = closest(node, (each) => {
    return isField(each) || (isFunction(each) && each.type !== 'ArrowFunctionExpression');
  });
  const name = walk.shared.name(owner && (closest(owner, ({ type }) => type === 'ClassBody') ?? owner));
  return (owner && walk.selves.get(owner)) ?? only(walk.symbol(`this ${name}`, 0));
}

export function keyAt(walk: Walk, node: Member): Choice {
  return node.computed ? evaluate(walk, node.property) : only(constant(keyOf(node)));
}

export function readMember(walk: Walk, node: Member, object: Choice): Choice {
  const key = keyAt(walk, node);
  if (node.computed && walk.route.isStore(node.object)) return lookUpSession(walk, node.object, key);
  if (walk.facts.flow.edgesFrom(node).length) return callProject(walk, node, [], object);
  return walk.split(object, (owner) => walk.split(key, (name) => read(walk, owner, name, node, node.object)));
}

/** @param from the expression or the pattern that stands for the owner */
function read(walk: Walk, owner: Term, key: Term, node: Node, from: Node): Choice {
  if (isNothing(owner)) {
    if (!isInOptionalChain(node)) walk.raise(node, TRUE, { traits: traitsOf([owner]) });
    return only(owner);
  }
  failIfMissing(walk, owner, node);
  const name = key.kind === 'constant' && !isNothing(key) ? String(key.value) : undefined;
  const special = readOfRequest(walk, owner, key, from) ?? readOfSession(walk, owner, name, node, from);
  if (special) return special;
  if (isComposite(owner) && name !== undefined) {
    if (owner.fields.has(name)) return owner.fields.get(name)!;
    if (owner.kind === 'list' && name === 'length' && !owner.rest.length) return only(constant(owner.fields.size));
    if (owner.node.type === 'ObjectExpression' && !owner.rest.length) return NOTHING;
    if (owner.rest.length === 1 && owner.kind === 'object') return read(walk, owner.rest[0]!, key, node, from);
  }
  if (traitsOf([key]) & (From.Id | From.Exchange)) return readTable(walk, owner, key, from);
  if (key.kind === 'symbol' && key.mayBe) return only(opaque(walk, 'member', [owner, key]));
  const fixed = owner.kind === 'symbol' && !owner.traits && name !== undefined ? fixedValueOf(walk, node) : undefined;
  const isHeader = owner.kind === 'symbol' && owner.key === walk.shared.name('the headers');
  return only(
    fixed ?? {
      ...walk.derived('member', [owner, key]),
      mayBeMissing: isHeader || (traitsOf([key]) & From.Request) !== 0,
    },
  );
}

/** Reading from a header that was not sent, or from what a token did not find, turns the caller away as a check does. */
export function failIfMissing(walk: Walk, owner: Term, node: Node): void {
  if (owner.kind !== 'symbol' || !owner.mayBeMissing || isInOptionalChain(node)) return;
  walk.raise(node, walk.absenceOf(only(owner), node));
}

export function isInOptionalChain(node: Node): boolean {
  const inner =
    node.type === 'MemberExpression' ? node.object : node.type === 'CallExpression' ? node.callee : undefined;
  return inner !== undefined && (('optional' in node && !!node.optional) || isInOptionalChain(inner));
}

/** Gives the value back. */
export function assign(walk: Walk, pattern: Node, value: Choice, declares: boolean = false): Choice {
  const target = unwrap(pattern);
  const part = (key: Term, node: Node): Choice => walk.split(value, (owner) => read(walk, owner, key, node, target));
  switch (target.type) {
    case 'Identifier': {
      const binding = bindingOf(target);
      const isOwn = declares || (binding && walk.entered.has(closest(binding.identifier, isFunction)!));
      if (!isOwn) walk.emit('write', target, [walk.symbol(walk.shared.name(binding), 0), walk.collapse(value)]);
      if (binding) walk.variables.set(binding, declares ? value : walk.updated(readVariable(walk, target), value));
      break;
    }
    case 'MemberExpression': {
      const [object, key] = [evaluate(walk, target.object), walk.collapse(keyAt(walk, target))];
      walk.split(object, (owner) => write(walk, owner, key, value, target));
      break;
    }
    case 'AssignmentPattern': {
      const isMissing = walk.absenceOf(value, target);
      const given = walk.branch([
        [isMissing, () => evaluate(walk, target.right)],
        [walk.conditions.not(isMissing), () => value],
      ]);
      assign(walk, target.left, given, declares);
      break;
    }
    case 'ObjectPattern':
      for (const each of target.properties) {
        if (each.type === 'RestElement') assign(walk, each.argument, value, declares);
        else {
          const key = each.computed ? walk.collapse(evaluate(walk, each.key)) : constant(keyOf(each));
          assign(walk, each.value, part(key, each), declares);
        }
      }
      break;
    case 'ArrayPattern':
      target.elements.forEach((each, index) => each && assign(walk, each, part(constant(index), each), declares));
      break;
    case 'RestElement':
      assign(walk, target.argument, value, declares);
      break;
    case 'TSParameterProperty': {
      const self = walk.collapse(selfAt(walk, target));
      const name = target.parameter.type === 'AssignmentPattern' ? target.parameter.left : target.parameter;
      assign(walk, target.parameter, value, declares);
      if (isComposite(self) && name.type === 'Identifier') self.fields.set(name.name, readVariable(walk, name));
    }
  }
  return value;
}

export function remove(walk: Walk, target: Node): Choice {
  assign(walk, target, NOTHING);
  return only(constant(true));
}

function write(walk: Walk, owner: Term, key: Term, value: Choice, node: Member): void {
  const name = textIn(key);
  if (isComposite(owner) && isMadeInWalk(walk, owner)) {
    if (owner.heldBy) walk.emit('write', node, [owner.heldBy, key, walk.collapse(value)], { subject: owner.heldBy });
    return store(walk, owner, name, value);
  }
  if (roleOf(owner) === 'exchange' && ANSWER_PROPERTIES.has(name ?? '')) {
    const status = walk.collapse(value);
    walk.shared.steps.set(node, 'answer');
    if (status.kind !== 'constant' || Number(status.value) >= 300)
      walk.emit('answer', node, [], { status: status.kind === 'constant' ? Number(status.value) : undefined });
  } else if (roleOf(owner) === 'exchange' && name === 'respond') walk.shared.steps.set(node, 'plumbing');
  else if (!walk.route.isHook(node))
    writeTable(walk, node, node.object, owner, node.computed ? key : undefined, [key], value);
}

/** Unlike a literal of start-up's, which outlives the request. */
export function isMadeInWalk(walk: Walk, { node }: Composite): boolean {
  return walk.entered.has(closest(node, isFunction)!) || closest(node, (each) => walk.selves.has(each)) !== undefined;
}

export function store(walk: Walk, owner: Composite, name: string | undefined, value: Choice): void {
  if (name === undefined) owner.rest.push(walk.collapse(value));
  else owner.fields.set(name, walk.updated(owner.fields.get(name) ?? NOTHING, value));
}

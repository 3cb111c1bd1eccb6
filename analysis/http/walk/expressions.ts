// Works out what expressions give.
import { runsKeptQuery } from '../../effects/kept-queries.js';
import { hiddenCallsAt } from '../../flow/hidden-calls.js';
import type { Node, NodeOf } from '../../syntax/nodes.js';
import { isFunction, keyOf, operandOf } from '../../syntax/tree.js';
import { call } from './calls.js';
import { note } from './library-calls.js';
import { FALSE } from './conditions.js';
import { assign, readMember, readVariable, remove, selfAt } from './places.js';
import { compareWithRequest, isInstance, lacksField, NO_ID, opaque, sessionId } from './request.js';
import { lookUpSession } from './sessions.js';
import {
  type Choice,
  type Composite,
  constant,
  From,
  isComposite,
  isNothing,
  NOTHING,
  only,
  roleOf,
  type Term,
  textIn,
  traitsOf,
  WHOLE_BODY,
} from './terms.js';
import type { Walk } from './walk.js';

export function evaluate(walk: Walk, node: Node): Choice {
  const { path, route } = walk;
  if (path === FALSE) return [];
  let value = valueOf(walk, node);
  if (route.handshakeTests.has(node)) {
    const isNegated = node.type === 'BinaryExpression' && node.operator.startsWith('!');
    value = only(constant(walk.visitor.opens(node) !== isNegated, From.Method));
  } else if (route.madeUpIds.has(node)) value = only(walk.symbol('the new id', From.Id, 'newId'));
  else if (route.idsInContext.has(node)) value = only(walk.visitor.hasSession ? sessionId(walk) : NO_ID);
  // Such as a `toJSON` that a log line runs, or the `then` of a query.
  if (runsKeptQuery(walk.facts, node) || hiddenCallsAt(walk.facts, node).length)
    note(walk, node, [walk.symbol(`hidden call ${walk.shared.name(node)}`, 0)]);
  walk.reach(node, value, path);
  return value;
}

/** One term for each. A spread list stands for all its items. */
export function evaluateAll(walk: Walk, nodes: Node[]): Choice[] {
  return nodes.flatMap((node) => {
    if (node.type !== 'SpreadElement') return [evaluate(walk, node)];
    const list = walk.collapse(evaluate(walk, node.argument));
    return list.kind === 'list' && !list.rest.length ? [...list.fields.values()] : [only(walk.derived('…', [list]))];
  });
}

function valueOf(walk: Walk, node: Node): Choice {
  const operand = operandOf(node);
  if (operand) return evaluate(walk, operand);
  if (isFunction(node)) return only({ kind: 'function', node });
  switch (node.type) {
    case 'Literal':
      return only(constant(node.value));
    case 'Identifier':
      return readVariable(walk, node);
    case 'ThisExpression':
    case 'Super':
      return selfAt(walk, node);
    case 'AwaitExpression':
    case 'YieldExpression':
      return node.argument ? evaluate(walk, node.argument) : NOTHING;
    case 'SequenceExpression':
      return evaluateAll(walk, node.expressions).at(-1)!;
    case 'TemplateLiteral':
      return joined(
        walk,
        node.quasis.flatMap(({ value }, index) => {
          const hole = node.expressions[index];
          return [constant(value.cooked), ...(hole ? [walk.collapse(evaluate(walk, hole))] : [])];
        }),
      );
    case 'ObjectExpression':
    case 'ArrayExpression':
      return only(composite(walk, node));
    case 'MemberExpression':
      return readMember(walk, node, evaluate(walk, node.object));
    case 'CallExpression':
    case 'NewExpression':
    case 'TaggedTemplateExpression':
      return call(walk, node);
    case 'UnaryExpression':
      return unary(walk, node);
    case 'BinaryExpression':
      return binary(walk, node.operator, evaluate(walk, node.left), evaluate(walk, node.right), node);
    case 'LogicalExpression':
      return logical(walk, node.operator, node.left, () => evaluate(walk, node.right));
    case 'ConditionalExpression': {
      const holds = walk.truthOf(evaluate(walk, node.test), node.test);
      return walk.branch([
        [holds, () => evaluate(walk, node.consequent)],
        [walk.conditions.not(holds), () => evaluate(walk, node.alternate)],
      ]);
    }
    case 'UpdateExpression': {
      const value = binary(walk, node.operator[0]!, evaluate(walk, node.argument), only(constant(1)), node);
      return assign(walk, node.argument, value);
    }
    case 'AssignmentExpression': {
      const operator = node.operator.slice(0, -1);
      const set = (): Choice => assign(walk, node.left, evaluate(walk, node.right));
      if (!operator) return set();
      if (/^(&&|\|\||\?\?)$/.test(operator)) return logical(walk, operator, node.left, set);
      return assign(
        walk,
        node.left,
        binary(walk, operator, evaluate(walk, node.left), evaluate(walk, node.right), node),
      );
    }
    default:
      return only(walk.symbol(`value ${walk.shared.name(node)}`, 0));
  }
}

function composite(walk: Walk, node: NodeOf<'ObjectExpression' | 'ArrayExpression'>): Composite {
  const made: Composite = {
    kind: node.type === 'ObjectExpression' ? 'object' : 'list',
    node,
    fields: new Map(),
    rest: [],
  };
  const put = (name: string | undefined, value: Choice): void => {
    if (name === undefined) made.rest.push(walk.collapse(value));
    else made.fields.set(made.kind === 'list' ? String(made.fields.size) : name, value);
  };
  for (const part of node.type === 'ObjectExpression' ? node.properties : node.elements) {
    if (part?.type === 'SpreadElement') {
      const source = walk.collapse(evaluate(walk, part.argument));
      if (isComposite(source)) for (const [name, value] of source.fields) put(name, value);
      const others = isComposite(source) ? source.rest : isNothing(source) ? [] : [source];
      // What is spread later may replace any field.
      if (others.length && made.kind === 'object') {
        for (const [name, value] of made.fields) put(name, only(walk.derived('or', [walk.collapse(value), ...others])));
      }
      made.rest.push(...others);
    } else if (part?.type === 'Property') {
      if (part.computed) made.rest.push(walk.collapse(evaluate(walk, part.key)));
      put(part.kind === 'init' ? keyOf(part) : undefined, evaluate(walk, part.value));
    } else if (part) put('', evaluate(walk, part));
  }
  return made;
}

function joined(walk: Walk, parts: Term[]): Choice {
  const filled = parts.filter((part) => part.kind !== 'constant' || part.value !== '');
  if (filled.length === 1 && /^(id|newId|method|verb)$/.test(roleOf(filled[0]!) ?? '')) return only(filled[0]!);
  if (!parts.every((part) => part.kind === 'constant')) return only(walk.derived('text', parts));
  return only(constant(parts.map(({ value }) => String(value)).join(''), traitsOf(parts)));
}

function unary(walk: Walk, node: NodeOf<'UnaryExpression'>): Choice {
  if (node.operator === 'delete') return remove(walk, node.argument);
  const value = evaluate(walk, node.argument);
  if (node.operator === 'void') return NOTHING;
  if (node.operator === '!') {
    return walk.boolean(walk.conditions.not(walk.truthOf(value, node)), traitsOf(value.map(([, term]) => term)));
  }
  return walk.split(value, (term) => {
    const type = node.operator === 'typeof' ? typeOf(term) : undefined;
    return only(type ? constant(type, traitsOf([term])) : walk.derived(node.operator, [term]));
  });
}

function typeOf(term: Term): string | undefined {
  if (term.kind === 'constant') return typeof term.value;
  if (term.kind !== 'symbol') return term.kind === 'function' ? 'function' : 'object';
  if (!term.role || term.role === 'exchange') return undefined;
  return /^(id|newId|method|verb|version)$/.test(term.role) ? 'string' : 'object';
}

function logical(walk: Walk, operator: string, leftNode: Node, right: () => Choice): Choice {
  const { conditions } = walk;
  const left = evaluate(walk, leftNode);
  const test = operator === '??' ? walk.absenceOf(left, leftNode) : walk.truthOf(left, leftNode);
  const goesOn = operator === '||' ? conditions.not(test) : test;
  // What stands in for a missing id is still about the session.
  const isForId = operator !== '&&' && left.some(([, term]) => isNothing(term) && traitsOf([term]) & From.Id);
  const marked = ([when, term]: Choice[0]): Choice[0] =>
    isForId && term.kind === 'constant' ? [when, { ...term, traits: term.traits | From.Id }] : [when, term];
  return walk.branch([
    [goesOn, () => right().map(marked)],
    [conditions.not(goesOn), () => walk.split(left, only)],
  ]);
}

function binary(walk: Walk, operator: string, left: Choice, right: Choice, node: Node): Choice {
  if (/^[!=]==?$/.test(operator)) {
    const equal = equality(walk, left, right, node, operator.length === 2);
    const traits = traitsOf(equal.map(([, term]) => term));
    return operator.startsWith('=') ? equal : walk.boolean(walk.conditions.not(walk.truthOf(equal, node)), traits);
  }
  if (node.type === 'BinaryExpression' && operator === 'instanceof') {
    return walk.split(left, (term) => isInstance(walk, term, node.right));
  }
  if (node.type === 'BinaryExpression' && operator === 'in' && walk.route.isStore(node.right)) {
    return walk.boolean(walk.truthOf(lookUpSession(walk, node.right, left), node), From.Id);
  }
  const [a, b] = [walk.collapse(left), walk.collapse(right)];
  const isMessage = b.kind === 'symbol' && b.traits === WHOLE_BODY && !b.role;
  const lacks = operator === 'in' && isMessage ? lacksField(walk, textIn(a) ?? '') : undefined;
  if (lacks !== undefined) return only(constant(!lacks, From.Method));
  if (a.kind === 'constant' && b.kind === 'constant' && typeof a.value === 'number' && typeof b.value === 'number') {
    const result = {
      '>': a.value > b.value,
      '>=': a.value >= b.value,
      '<': a.value < b.value,
      '<=': a.value <= b.value,
    }[operator];
    if (result !== undefined) return only(constant(result, a.traits | b.traits));
  }
  const result = opaque(walk, operator, [a, b]);
  const isAmount = /^[<>]=?$/.test(operator) && result.traits & From.Session && !(result.traits & From.Clock);
  return only(isAmount ? { ...result, traits: result.traits | From.Amount } : result);
}

export function equality(walk: Walk, left: Choice, right: Choice, node: Node, isLoose: boolean = false): Choice {
  return walk.split(left, (a) =>
    walk.split(right, (b) => {
      const traits = traitsOf([a, b]) & ~From.Exchange;
      const known = compareWithRequest(walk, a, b) ?? compareWithRequest(walk, b, a) ?? compare(walk, a, b, isLoose);
      if (known !== undefined) return only(constant(known, traits));
      if (isNothing(a) || isNothing(b)) return walk.boolean(walk.absenceOf(only(isNothing(a) ? b : a), node), traits);
      const sides = [a, b].sort((x, y) => (walk.keyOf(x) < walk.keyOf(y) ? -1 : 1));
      return walk.boolean(walk.truthOf(only(opaque(walk, '=', sides)), node), traits);
    }),
  );
}

function compare(walk: Walk, a: Term, b: Term, isLoose: boolean): boolean | undefined {
  if (a.kind === 'constant' && b.kind === 'constant') {
    return a.value === b.value || (isLoose && isNothing(a) && isNothing(b));
  }
  if (a === b || (a.kind === 'symbol' && b.kind === 'symbol' && walk.keyOf(a) === walk.keyOf(b))) {
    // The clock has moved on since the handshake.
    return traitsOf([a]) & From.Clock ? undefined : true;
  }
  const isPresent = (term: Term): boolean => term.kind !== 'constant' && (term.kind !== 'symbol' || !!term.role);
  return (isNothing(a) && isPresent(b)) || (isNothing(b) && isPresent(a)) ? false : undefined;
}

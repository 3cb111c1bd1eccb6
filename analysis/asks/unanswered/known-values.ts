// Works out an expression from the few values that are known, such as what a `catch` returns.
import type { Node, NodeOf } from '../../syntax/nodes.js';
import { keyOf, unwrap } from '../../syntax/tree.js';

export const UNKNOWN = Symbol('unknown');
/** The key under which an object has the value of every field that it does not list. */
export const OTHER_FIELDS = '*';

export type Known = string | number | boolean | null | undefined | Map<string, Known> | typeof UNKNOWN;

/** @param lookUp gives the value of a name or a call */
export function evaluate(expression: Node, lookUp: (node: Node) => Known): Known {
  const node = unwrap(expression);
  const valueOf = (part: Node): Known => evaluate(part, lookUp);
  switch (node.type) {
    case 'Literal':
      return node.value instanceof RegExp || typeof node.value === 'bigint' ? UNKNOWN : node.value;
    case 'AwaitExpression':
    case 'YieldExpression':
      return node.argument ? valueOf(node.argument) : UNKNOWN;
    case 'ObjectExpression':
      return fieldsOf(node, valueOf);
    case 'MemberExpression': {
      const object = valueOf(node.object);
      return node.optional && isNullish(object) ? undefined : fieldOf(object, keyOf(node));
    }
    case 'UnaryExpression': {
      const operand = node.operator === '!' ? valueOf(node.argument) : UNKNOWN;
      return operand === UNKNOWN ? UNKNOWN : !operand;
    }
    case 'BinaryExpression':
      return compare(node.operator, valueOf(node.left), valueOf(node.right));
    case 'LogicalExpression': {
      const left = valueOf(node.left);
      if (left === UNKNOWN) return UNKNOWN;
      const isDecided = { '&&': !left, '||': !!left, '??': !isNullish(left) }[node.operator];
      return isDecided ? left : valueOf(node.right);
    }
    case 'ConditionalExpression': {
      const test = valueOf(node.test);
      return test === UNKNOWN ? UNKNOWN : valueOf(test ? node.consequent : node.alternate);
    }
    default:
      return node.type === 'Identifier' && node.name === 'undefined' ? undefined : lookUp(node);
  }
}

export function fieldOf(object: Known, key: string | undefined): Known {
  if (!(object instanceof Map) || key === undefined) return UNKNOWN;
  return object.get(object.has(key) ? key : OTHER_FIELDS);
}

/** The one value that all of these are. */
export function commonValue(values: Known[]): Known {
  return values.length && values.every((each) => each === values[0]) ? values[0] : UNKNOWN;
}

function isNullish(value: Known): boolean {
  return value === undefined || value === null;
}

function fieldsOf({ properties }: NodeOf<'ObjectExpression'>, valueOf: (node: Node) => Known): Known {
  let fields = new Map<string, Known>();
  for (const property of properties) {
    const key = property.type === 'Property' ? keyOf(property) : undefined;
    if (property.type === 'Property' && key !== undefined) fields.set(key, valueOf(property.value));
    else fields = new Map([[OTHER_FIELDS, UNKNOWN]]);
  }
  return fields;
}

/** `true` also stands for whatever a user who accepts has filled in, so it may equal any text or number. */
function compare(operator: string, left: Known, right: Known): Known {
  const sides: Known[] = [left, right];
  if (!/^[=!]==?$/.test(operator) || sides.includes(UNKNOWN)) return UNKNOWN;
  const isLoose = operator.length === 2;
  const hasNullish = sides.some(isNullish);
  if (typeof left !== typeof right && !hasNullish && (isLoose || sides.includes(true))) return UNKNOWN;
  const isEqual = left === right || (isLoose && sides.every(isNullish));
  return operator.startsWith('=') === isEqual;
}

// The limits that a package puts on the size of a request's body.
import type { Facts } from '../flow/facts.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { keyOf } from '../syntax/tree.js';
import { namesIn } from './syntax.js';

/** As Fastify, Koa's parsers and the SDK name it. */
const LIMIT_OPTION = /^(bodyLimit|jsonLimit|maxRequestBodySize)$/;
const OPTION_OF_CALL = new Map([
  ['json', 'limit'],
  ['bodyLimit', 'maxSize'],
]);
const BYTES_IN: Record<string, number> = { b: 1, kb: 1024, mb: 1024 ** 2, gb: 1024 ** 3 };

/** In bytes. Infinity where none is written as a constant. */
export function smallestBodyLimitNear(facts: Facts, place: Node): number {
  const home = facts.project.packageOf(place.file);
  const files = [...facts.flow.files].filter((file) => facts.project.packageOf(file) === home);
  const limits = files.flatMap((file) => file.nodesOf('Property').filter(isBodyLimit));
  return Math.min(...limits.map(({ value }) => bytesAt(value) ?? Infinity));
}

function isBodyLimit(property: NodeOf<'Property'>): boolean {
  const name = keyOf(property) ?? '';
  const call = property.parent.parent;
  const callee = call.type === 'CallExpression' ? namesIn(call.callee) : [];
  // `res.json({ limit: 10 })` sends data.
  const isParser = call.type === 'CallExpression' && !/^(res|response|reply|c|Response)$/.test(callee.at(-2) ?? '');
  return LIMIT_OPTION.test(name) || (isParser && OPTION_OF_CALL.get(callee.at(-1) ?? '') === name);
}

function bytesAt(given: Node): number | undefined {
  const node = definitionOf(given);
  if (node.type === 'LogicalExpression') return bytesAt(node.right);
  if (node.type === 'BinaryExpression' && node.operator === '*') {
    const [left, right] = [bytesAt(node.left), bytesAt(node.right)];
    return left && right && left * right;
  }
  const [, amount, unit = 'b'] =
    /^([\d.]+) *([kmg]?b)?$/i.exec(node.type === 'Literal' ? String(node.value) : '') ?? [];
  return amount === undefined ? undefined : Math.floor(Number(amount) * BYTES_IN[unit.toLowerCase()]!);
}

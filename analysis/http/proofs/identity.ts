// Proof 2, for identity: a server that is built again is another object, and so is each of its parts.
import { isChangedAnywhere } from '../../effects/changes.js';
import { isBinding, originOfOwner, type Place } from '../../effects/state.js';
import { sourcesOf } from '../../effects/trace-back.js';
import { isOpaque } from '../../flow/contents.js';
import { GLOBAL, isExternal, type Value } from '../../flow/values.js';
import { serversAt } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { methodCall } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { isContainer, lookupAt } from '../syntax.js';
import type { ServerLife } from './server-life.js';

/** Tables and variables that outlive the server, and know a caller by the server or a part of it. */
export function keysIn(life: ServerLife): Fault[] {
  const { facts, served } = life;
  const isPart = (value: Value): boolean => {
    // A function's own node is among those that it runs.
    if (value.kind === 'function' || value.kind === 'class')
      return life.built.executes(value.node.parent) && !served.executes(value.node.parent);
    return (isContainer(value) || isExternal(value, GLOBAL, 'Symbol()')) && life.madeOnlyOnce(value);
  };
  const isConnection = (node: Node): boolean =>
    serversAt(facts, node).length > 0 || facts.sdkValuesOf(node, /(Transport\(\)|\.transport)$/).length > 0;
  const holdsOwn = (node: Node): boolean => isConnection(node) || facts.valuesOf(node).some(isPart);
  const isOwn = (node: Node): boolean => isConnection(node) || (holdsOwn(node) && !facts.valuesOf(node).some(isOpaque));
  const isLasting = (table: Value): boolean => isContainer(table) && !served.executes(table.node);
  // Such as who holds a lock.
  const isKept = (node: Node): boolean => {
    const { bindings, properties } = sourcesOf(facts, node);
    const owners = [...bindings, ...properties.map(([owner]) => owner)];
    return owners.some((owner) => !life.belongsToServer(owner) && !served.owns(owner) && mayChange(owner));
  };
  const mayChange = (owner: Place['owner']): boolean =>
    served.executes(originOfOwner(owner)) ||
    [owner, ...(isBinding(owner) ? facts.valuesOf(owner.identifier).filter(isContainer) : [])].some((each) =>
      isChangedAnywhere(facts, { owner: each }),
    );
  return served.nodes.flatMap((node): Fault[] => {
    const { table, key } = lookupAt(node) ?? {};
    const isKeyed = key && facts.valuesOf(table!).some(isLasting) && isOwn(key);
    if (isKeyed) return [{ kind: 'keyed-by-server', node, subject: table }];
    const [, listener] = /^(off|removeListener)$/.test(methodCall(node)?.name ?? '')
      ? methodCall(node)!.call.arguments
      : [];
    if (listener && isOwn(listener)) return [{ kind: 'keyed-by-server', node, subject: methodCall(node)!.object }];
    const isOfOwnClass =
      node.type === 'BinaryExpression' && node.operator === 'instanceof' && isOwn(node.right) && isKept(node.left);
    if (isOfOwnClass) return [{ kind: 'keyed-by-server', node, subject: node.left }];
    const sides = comparedAt(node);
    const owner = sides.find((side, index) => isOwn(sides[1 - index]!) && holdsOwn(side) && isKept(side));
    return owner ? [{ kind: 'keyed-by-server', node, subject: owner }] : [];
  });
}

function comparedAt(node: Node): Node[] {
  return node.type === 'BinaryExpression' && /^[!=]==?$/.test(node.operator) ? [node.left, node.right] : [];
}

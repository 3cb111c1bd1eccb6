// Tells a server that is built for the request from one that outlives it.
import type { Facts } from '../flow/facts.js';
import { nodesIn } from '../flow/reach.js';
import { RUNTIME } from '../flow/values.js';
import { serversAt } from '../server/servers.js';
import type { Identifier, Invocation, Node } from '../syntax/nodes.js';
import { bindingOf, referencesTo } from '../syntax/scope.js';
import {
  bare,
  type Body,
  bodyOf,
  closest,
  contains,
  isFunction,
  isWritten,
  methodCall,
  statementOf,
} from '../syntax/tree.js';

/** The server in `server.connect(transport)` or `connectHttp(server, transport)`. */
export function serverConnectedAt(connect: Invocation): Node {
  const { object, name } = methodCall(connect) ?? {};
  return name === 'connect' ? object! : (connect.arguments[0] ?? connect);
}

/**
 * The name or expression through which an older value may arrive at the node. Undefined where it is always new.
 * @param fresh the bodies that run for each request
 */
export function sharedSourceOf(facts: Facts, start: Node, fresh: Set<Body>): Node | undefined {
  const pending = new Set([bare(start)]);
  for (const node of pending) {
    const sources = sourcesOf(facts, node, fresh);
    if (!sources) return node;
    for (const source of sources) pending.add(bare(source));
  }
  return undefined;
}

function sourcesOf(facts: Facts, node: Node, fresh: Set<Body>): Node[] | undefined {
  const callersOf = (body: Body): Node[] =>
    facts.flow.edgesTo(body).flatMap(({ site, how }) => (how !== 'library' && fresh.has(bodyOf(site)) ? site : []));
  switch (node.type) {
    case 'NewExpression':
    case 'Literal':
      return [];
    case 'ObjectExpression':
      return node.properties.flatMap((each) => {
        return each.type === 'Property' && serversAt(facts, each.value).length ? each.value : [];
      });
    case 'MemberExpression':
      return [node.object];
    case 'LogicalExpression':
      return [node.left, node.right];
    case 'ConditionalExpression':
      return [node.consequent, node.alternate];
    case 'AssignmentExpression':
      return node.operator === '=' ? [node.right] : [node.left, node.right];
    case 'Identifier':
      return sourcesOfVariable(node, fresh, callersOf);
    case 'ThisExpression': {
      const method = closest(node, (each) => isFunction(each) && each.type !== 'ArrowFunctionExpression') as Body;
      const calls = method ? callersOf(method) : [];
      return calls.length ? calls.flatMap((call) => methodCall(call)?.object ?? []) : undefined;
    }
    case 'CallExpression': {
      const isWrapper = facts.valuesOf(node.callee).some((each) => each.kind === 'external' && each.module === RUNTIME);
      if (isWrapper) return node.arguments.slice(0, 1);
      const targets = facts.flow.edgesFrom(node).filter(({ how }) => how === 'call' || how === 'then');
      return targets.length ? targets.flatMap(({ target }) => returnedIn(target)) : undefined;
    }
    default:
      return undefined;
  }
}

function sourcesOfVariable(name: Identifier, fresh: Set<Body>, callersOf: (body: Body) => Node[]): Node[] | undefined {
  if (name.name === 'undefined') return [];
  const binding = bindingOf(name);
  const latest = binding && bodyOf(binding.identifier) === bodyOf(name) && latestValueAt(name);
  if (latest) return [latest];
  if (!binding || binding.kind === 'import' || !fresh.has(bodyOf(binding.identifier))) return undefined;
  const { declaration, identifier } = binding;
  const assigned = referencesTo(binding)
    .filter(isWritten)
    .map((target) => closest(target, (each) => each.type === 'AssignmentExpression'))
    .flatMap((each) => (each?.type === 'AssignmentExpression' ? each.right : []));
  if (declaration.type === 'VariableDeclarator') return [...(declaration.init ? [declaration.init] : []), ...assigned];
  if (!isFunction(declaration) || binding.kind !== 'parameter') return undefined;
  const index = declaration.params.findIndex((parameter) => contains(parameter, identifier));
  const given = callersOf(declaration).flatMap((call) => {
    if (methodCall(call)?.name === 'then') return methodCall(call)!.object;
    return 'arguments' in call ? (call.arguments[index] ?? []) : [];
  });
  return given.length ? [...given, ...assigned] : undefined;
}

function returnedIn(body: Body): Node[] {
  if (body.type === 'ArrowFunctionExpression' && body.expression) return [body.body];
  return nodesIn(body).flatMap((node) => (node.type === 'ReturnStatement' && node.argument ? node.argument : []));
}

/** The expression that a variable holds at this use, where the assignment before it always runs. */
export function latestValueAt(use: Node): Node | undefined {
  const binding = use.type === 'Identifier' ? bindingOf(use) : undefined;
  if (!binding) return undefined;
  const writes = referencesTo(binding).filter(isWritten);
  const setting = writes.findLast((each) => each.end < use.start)?.parent;
  if (setting?.type !== 'AssignmentExpression' || setting.operator !== '=' || contains(setting, use)) return undefined;
  const statement = statementOf(setting);
  const isAlwaysRun =
    statement === setting.parent && contains(statement.parent, use) && bodyOf(setting) === bodyOf(use);
  return isAlwaysRun && writes.every((each) => bodyOf(each) === bodyOf(use)) ? setting.right : undefined;
}

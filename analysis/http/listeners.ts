// Finds the functions at which a request enters the project's code.
import { derive, type Facts } from '../flow/facts.js';
import { append } from '../syntax/source-file.js';
import type { Call, FunctionNode, Node } from '../syntax/nodes.js';
import { type Body, bodyOf, descendants, isFunction, nameOf, stringOf, unwrap } from '../syntax/tree.js';
import { functionsAt, namesIn, optionIn } from './syntax.js';

export interface Listener {
  node: FunctionNode;
  /** The calls that put it on a route. There are none for an exported handler. */
  mounts: Call[];
  /** False where it is mounted for other methods only. */
  takesPost: boolean;
}

const MOUNT = /^(get|post|put|patch|delete|options|head|all|use|route|addHook|on|create(Secure)?Server|serve)$/;
const OTHER_METHOD = /^(get|put|patch|delete|options|head)$/i;
const METHOD_OR_REQUEST = /^(request|GET|POST|DELETE)$/;

const mountName = (call: Call): string => namesIn(call.callee).at(-1) ?? '';

/** The methods that a call names in its arguments, as Fastify's `route` and Hono's `on` do. */
function namedMethods(call: Call): string[] {
  const [first] = call.arguments;
  const list = mountName(call) === 'on' ? first : optionIn(first, 'method')?.value;
  return list ? descendants(list).flatMap((node) => stringOf(node) ?? []) : [];
}

function isMount(call: Call): boolean {
  const name = mountName(call);
  return MOUNT.test(name) && (name !== 'on' || namedMethods(call).some((each) => METHOD_OR_REQUEST.test(each)));
}

function mountsPost(call: Call): boolean {
  const methods = namedMethods(call);
  return !(methods.length ? methods : [mountName(call)]).every((method) => OTHER_METHOD.test(method));
}

/** The functions in an argument, through wrappers, lists and options. */
function functionsIn(facts: Facts, argument: Node | null): FunctionNode[] {
  const node = argument && unwrap(argument);
  if (!node) return [];
  const within = (parts: (Node | null)[]): FunctionNode[] => parts.flatMap((part) => functionsIn(facts, part));
  if (node.type === 'ArrayExpression') return within(node.elements);
  if (node.type === 'ObjectExpression') return within(node.properties);
  if (node.type === 'Property') return within([node.value]);
  return [...functionsAt(facts, node), ...(node.type === 'CallExpression' ? within(node.arguments) : [])];
}

const mountsOf = derive((facts): Map<FunctionNode, Call[]> => {
  const mounts = new Map<FunctionNode, Call[]>();
  for (const file of facts.flow.files) {
    for (const call of file.nodesOf('CallExpression').filter(isMount)) {
      // A project's own `createServer` or `use` is followed like any other call.
      if (facts.flow.edgesFrom(call).some(({ how }) => how === 'call')) continue;
      for (const node of new Set(call.arguments.flatMap((each) => functionsIn(facts, each)))) {
        append(mounts, node, call);
      }
    }
  }
  return mounts;
});

/** An exported `GET`, or a controller's method under `@Get()`. */
function isNamedForOtherMethod(node: FunctionNode): boolean {
  const decorators = node.parent.type === 'MethodDefinition' ? node.parent.decorators : [];
  const names = [nameOf(node), ...decorators.map(({ expression }) => namesIn(expression).at(-1))];
  return names.some((name) => /^(GET|DELETE|OPTIONS|Get|Delete|Options)$/.test(name ?? '')) && !names.includes('Post');
}

/** What is put in a transport's `onmessage` is given no HTTP request. */
function isEventCallback({ parent }: Node): boolean {
  return parent?.type === 'AssignmentExpression' && /^on(message|close|error)$/.test(namesIn(parent.left).at(-1) ?? '');
}

export interface Approach {
  listeners: Listener[];
  /** The listeners, and the functions by which they get to the nodes. */
  bodies: Set<Body>;
}

/**
 * Climbs from nodes to the listeners that run them.
 * @param takesRequest functions that are known to be given the request, which ends the climb where a library calls them
 */
export function approachTo(facts: Facts, nodes: Node[], takesRequest: Set<Node>): Approach {
  const bodies = new Set(nodes.map(bodyOf));
  const listeners: Listener[] = [];
  for (const node of bodies) {
    const edges = facts.flow.edgesTo(node);
    const mounts = isFunction(node) ? (mountsOf(facts).get(node) ?? []) : [];
    const isCalledByOthers = !edges.length || (takesRequest.has(node) && edges.every(({ how }) => how === 'library'));
    if (isEventCallback(node)) continue;
    if (isFunction(node) && (mounts.length || isCalledByOthers)) {
      const takesPost = mounts.length ? mounts.some(mountsPost) : !isNamedForOtherMethod(node);
      listeners.push({ node, mounts, takesPost });
    } else {
      for (const { site } of edges) bodies.add(bodyOf(site));
    }
  }
  return { listeners, bodies };
}

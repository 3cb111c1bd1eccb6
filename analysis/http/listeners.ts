// Finds the functions at which a request enters the project's code.
import { MOUNTS_FOR_ALL, MOUNTS_FOR_PATH } from '../catalog/http-exchange.js';
import { SDK } from '../catalog/modules.js';
import { effectKindAt } from '../effects/calls.js';
import { isFromPackage } from '../effects/changes.js';
import { isKnownToHoldState } from '../effects/effects.js';
import { derive, type Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import type { Edge, Value } from '../flow/values.js';
import type { Call, FunctionNode, Invocation, Node } from '../syntax/nodes.js';
import { optionIn } from '../syntax/options.js';
import { definitionOf } from '../syntax/scope.js';
import { append } from '../syntax/source-file.js';
import { type Body, bodyOf, descendants, isFunction, nameOf, stringOf, unwrap } from '../syntax/tree.js';
import { functionsAt, namesIn, rootOf, variableOf } from './syntax.js';

export interface Listener {
  node: FunctionNode;
  /** The calls that put it on a route. There are none for an exported handler. */
  mounts: Call[];
  /** False where it is mounted for other methods only. */
  takesPost: boolean;
}

const OTHER_METHOD = /^(get|put|patch|delete|options|head)$/i;
const METHOD_OR_REQUEST = /^(request|GET|POST|DELETE)$/;

const mountName = (call: Call): string => (namesIn(call.callee).at(-1) ?? '').replace(/^(add|prepend)Listener$/, 'on');

/** The methods that a call names in its arguments, as Fastify's `route` and Hono's `on` do. */
function namedMethods(call: Call): string[] {
  const [first] = call.arguments;
  const list = mountName(call) === 'on' ? first : optionIn(first, 'method')?.value;
  return list ? descendants(list).flatMap((node) => stringOf(node) ?? []) : [];
}

function isMount(call: Call): boolean {
  const name = mountName(call);
  return (
    (MOUNTS_FOR_ALL.has(name) || MOUNTS_FOR_PATH.has(name) || name === '*') &&
    (name !== 'on' || namedMethods(call).some((each) => METHOD_OR_REQUEST.test(each)))
  );
}

function mountsPost(call: Call): boolean {
  const methods = namedMethods(call);
  return !(methods.length ? methods : [mountName(call)]).every((method) => OTHER_METHOD.test(method));
}

/** The functions in an argument, through wrappers, lists and options. */
function functionsIn(facts: Facts, argument: Node | null, seen: Set<Node> = new Set()): FunctionNode[] {
  const node = argument && unwrap(argument);
  if (!node || seen.has(node)) return [];
  seen.add(node);
  const within = (parts: (Node | null)[]): FunctionNode[] => parts.flatMap((part) => functionsIn(facts, part, seen));
  if (node.type === 'ArrayExpression') return within(node.elements);
  if (node.type === 'ObjectExpression') return within(node.properties);
  if (node.type === 'Property') return within([node.value]);
  if (node.type === 'SpreadElement') return within([node.argument]);
  // A list, a library's middleware or a wrapper may have been made anywhere.
  const made = facts.valuesOf(node).flatMap((value) => {
    if (value.kind === 'bound') return functionsAmong(value.target.values);
    if (value.kind === 'list' || (value.kind === 'object' && !value.class)) return within([value.node]);
    const isMiddleware = value.kind === 'external' && value.module !== SDK && value.path.endsWith('()');
    return isMiddleware && value.site?.type === 'CallExpression' && !isMount(value.site)
      ? within(value.site.arguments)
      : [];
  });
  const wrapped = definitionOf(node);
  return [
    ...functionsAt(facts, node),
    ...made,
    ...(wrapped.type === 'CallExpression' && !isMount(wrapped) ? within(wrapped.arguments) : []),
  ];
}

/** A project's own `createServer` or `use` is followed like any other call, and a map's `get` mounts nothing. */
const mountCallsOf = derive((facts): Call[] =>
  facts.flow.nodesOf('CallExpression').filter((call) => {
    if (!isMount(call) || facts.flow.edgesFrom(call).some(({ how }) => how === 'call')) return false;
    if (/^(get|delete)$/.test(mountName(call)) && facts.valuesOf(rootOf(call.callee)).some(isKnownToHoldState))
      return false;
    const isLibrarys = ({ kind }: Value): boolean => kind === 'external' || kind === 'unknown';
    // As in `app[method](path, listener)`.
    const isOnLibrarys = (): boolean =>
      facts.valuesOf(rootOf(call.callee)).some((each) => isFromPackage(each) && 'site' in each);
    return (
      (mountName(call) === '*' ? isOnLibrarys() : facts.valuesOf(call.callee).some(isLibrarys)) &&
      !/^(read|query)$/.test(effectKindAt(facts, call))
    );
  }),
);

export const mountsOf = derive((facts): Map<FunctionNode, Call[]> => {
  const mounts = new Map<FunctionNode, Call[]>();
  for (const call of mountCallsOf(facts)) {
    for (const node of new Set(call.arguments.flatMap((each) => functionsIn(facts, each)))) append(mounts, node, call);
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
 * @param handles calls that are given the request, so that the climb ends where a library calls a function that passes it
 * @param endsAtPackages whether it also ends at any function that a package is given, and may call for each request
 */
export function approachTo(
  facts: Facts,
  nodes: Node[],
  handles: Invocation[],
  endsAtPackages: boolean = false,
): Approach {
  const parameters = handles.flatMap(({ arguments: [request] }) => (request && variableOf(rootOf(request))) ?? []);
  const takesRequest = new Set(
    parameters.filter(({ kind }) => kind === 'parameter').map(({ declaration }) => declaration),
  );
  const bodies = new Set(nodes.map(bodyOf));
  const listeners: Listener[] = [];
  const isKeptBy = (via: Value, site: Node): boolean => isFromPackage(via) && effectKindAt(facts, site) === 'unknown';
  for (const node of bodies) {
    const edges = facts.flow.edgesTo(node);
    const mounts = isFunction(node) ? (mountsOf(facts).get(node) ?? []) : [];
    const isRegistered = ({ how, via, site }: Edge): boolean =>
      how === 'library' && (takesRequest.has(node) || (endsAtPackages && !!via && isKeptBy(via, site)));
    const isCalledByOthers = edges.every(isRegistered);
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

const pathOf = (call: Call): string | undefined => {
  const [first] = call.arguments;
  const given = optionIn(first, 'url')?.value ?? first;
  const path = given && stringOf(definitionOf(given));
  // Routers take no notice of case, or of a slash at the end.
  return path && !/[*:{(]/.test(path) ? path.toLowerCase().replace(/(?<=.)\/$/, '') : undefined;
};

/** The mounts, in the same packages, that a request for these listeners may pass. Routers are not followed. */
export function mountsBefore(facts: Facts, own: Listener[]): Call[] {
  const { project } = facts;
  const ownMounts = own.flatMap(({ mounts }) => mounts);
  const packages = new Set([...own.map(({ node }) => node), ...ownMounts].map(({ file }) => project.packageOf(file)));
  const paths = own.every(({ mounts }) => mounts.length) ? ownMounts.map(pathOf) : [undefined];
  // A router may put a prefix before either path.
  const mayBeSame = (path: string | undefined): boolean =>
    !path || paths.some((other) => !other || other === '/' || path.endsWith(other) || other.endsWith(path));
  return mountCallsOf(facts).filter((call) => {
    if (!packages.has(project.packageOf(call.file))) return false;
    if (MOUNTS_FOR_ALL.has(mountName(call))) return true;
    return mayBeSame(pathOf(call)) && (mountsPost(call) || paths.includes(pathOf(call)));
  });
}

/** The middleware on those mounts. Express gives a function of four parameters only requests that have failed. */
export function listenersBefore(facts: Facts, own: Listener[]): Listener[] {
  const before = new Set(mountsBefore(facts, own));
  return [...mountsOf(facts)].flatMap(([node, all]) => {
    const mounts = all.filter((call) => before.has(call));
    const isForErrors = node.params.length > 3 && mounts.every((call) => mountName(call) === 'use');
    return mounts.length && !isForErrors ? { node, mounts, takesPost: mounts.some(mountsPost) } : [];
  });
}

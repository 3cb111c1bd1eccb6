// A project's API client sends every request through one `fetch`. Which method that has depends on who calls it.
import { effectAt } from '../effects/effects.js';
import { Run } from '../effects/state.js';
import { isOpaque } from '../flow/contents.js';
import { derive, type Facts } from '../flow/facts.js';
import { callersOf, nodesIn, withCallees } from '../flow/reach.js';
import { effectKindAt } from '../effects/calls.js';
import { GLOBAL } from '../flow/values.js';
import { cached } from '../project/paths.js';
import type { Call, FunctionNode, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isReassigned, referencesTo } from '../syntax/scope.js';
import { bodyOf, isFunction, isWritten, keyOf, methodCall, stringOf, unwrap, withWrappers } from '../syntax/tree.js';
import { canBeRecorded } from './instability.js';

/** The call by which a function was entered, and the one that led there. */
interface Entry {
  target: FunctionNode;
  args: Node[] | undefined;
  caller: Entry | undefined;
}
type Given = { node: Node | undefined; entry: Entry | undefined };

const MOST_ENTRIES = 200;

/** The calls of `fetch` whose own arguments do not show a GET, and the functions that lead to them. */
const openFetchesOf = derive((facts) => {
  const sites = facts.libraryCalls(GLOBAL, /^fetch$/).map(({ site }): Node => site);
  const open = new Set(sites.filter((site) => effectKindAt(facts, site) === 'unknown'));
  return { open, callers: callersOf(facts, [...open].map(bodyOf)) };
});

/** Whether the call has no effect but through such a `fetch`, gets there only to send a GET, and can go in `once`. */
export const onlyGets = derive((facts) =>
  cached((call: Node): boolean => {
    const { open, callers } = openFetchesOf(facts);
    if (call.type !== 'CallExpression' || !facts.flow.edgesFrom(call).some(({ target }) => callers.has(target)))
      return false;
    // What `then` and `map` call may run later, or be no part of the result.
    if (facts.flow.edgesFrom(call).some(({ how }) => how !== 'call')) return false;
    const run = new Run(facts, withCallees(facts, [call]));
    if (run.nodes.some((node) => !open.has(node) && effectAt(facts, run, node))) return false;
    const givesShared = facts
      .valuesOf(call)
      .some((each) => !isOpaque(each) && (each.kind === 'function' || !run.owns(each)));
    return !givesShared && canBeRecorded(facts, call) && sendsOnlyGets(facts, call);
  }),
);

function sendsOnlyGets(facts: Facts, call: Call): boolean {
  const { open, callers } = openFetchesOf(facts);
  const pending: [Node[], Entry | undefined][] = [[[call], undefined]];
  const checked = new Set<Node>();
  for (const [nodes, entry] of pending) {
    if (pending.length > MOST_ENTRIES) return false;
    for (const node of nodes) {
      if (open.has(node) && !isGet(facts, node as Call, entry)) return false;
      checked.add(node);
      for (const { target, how } of facts.flow.edgesFrom(node).filter((edge) => callers.has(edge.target))) {
        if (!isFunction(target)) return false;
        const args = how === 'call' ? plainArgumentsOf(facts, node) : undefined;
        pending.push([nodesIn(target), { target, args, caller: entry }]);
      }
    }
  }
  // A getter or a `toJSON` runs with no call in the source.
  return withCallees(facts, [call]).every((node) => !open.has(node) || checked.has(node));
}

/** Undefined where the parameters do not get them in this order. */
function plainArgumentsOf(facts: Facts, site: Node): Node[] | undefined {
  if (site.type !== 'CallExpression' || /^(call|apply)$/.test(methodCall(site)?.name ?? '')) return undefined;
  const isBound = facts.valuesOf(site.callee).some(({ kind }) => kind === 'bound');
  return isBound || site.arguments.some(({ type }) => type === 'SpreadElement') ? undefined : site.arguments;
}

function isGet(facts: Facts, { arguments: [address, options] }: Call, entry: Entry | undefined): boolean {
  if (!address || address.type === 'SpreadElement') return false;
  // A `Request` has a method of its own.
  const isText = /^(Literal|TemplateLiteral|BinaryExpression)$/.test(
    resolved({ node: address, entry })?.node?.type ?? '',
  );
  const values = facts.valuesOf(address);
  const isUrl = values.length > 0 && values.every((each) => each.kind === 'external' && each.path.startsWith('URL()'));
  return (isText || isUrl) && setsNoOtherMethod({ node: options, entry });
}

function setsNoOtherMethod(given: Given): boolean {
  const { node, entry } = resolved(given) ?? { node: given.node };
  if (!node) return true;
  if (node.type !== 'ObjectExpression') return false;
  return node.properties.every((each) => {
    if (each.type === 'SpreadElement') return setsNoOtherMethod({ node: each.argument, entry });
    if ((keyOf(each) ?? '__proto__') === '__proto__') return false;
    return (
      keyOf(each) !== 'method' || /^(GET|HEAD)$/i.test(stringOf(resolved({ node: each.value, entry })?.node) ?? '')
    );
  });
}

/** Follows names to what was written out for them. With no node, nothing was passed. Undefined where that is not seen. */
function resolved({ node: wrapped, entry }: Given): Given | undefined {
  const node = wrapped && unwrap(wrapped);
  if (node?.type !== 'Identifier') return { node, entry };
  if (node.name === 'undefined') return { node: undefined, entry };
  const binding = bindingOf(node);
  if (!binding || isReassigned(binding)) return undefined;
  const found = givenTo(binding, entry);
  const result = found && resolved(found);
  return result?.node?.type === 'ObjectExpression' && !keepsMethod(binding) ? undefined : result;
}

function givenTo({ identifier, declaration }: Binding, entry: Entry | undefined): Given | undefined {
  if (declaration.type === 'VariableDeclarator') {
    return declaration.id === identifier && declaration.init ? { node: declaration.init, entry } : undefined;
  }
  const { parent } = identifier;
  const fallback = parent.type === 'AssignmentPattern' && parent.left === identifier ? parent : undefined;
  const parameters: Node[] = entry?.target.params.filter((each) => !('name' in each && each.name === 'this')) ?? [];
  const position = parameters.indexOf(fallback ?? identifier);
  if (position < 0 || !entry?.args) return undefined;
  const argument = resolved({ node: entry.args[position], entry: entry.caller });
  return argument && !argument.node && fallback ? { node: fallback.right, entry } : argument;
}

/** Whether the options that a variable holds are only spread, given to `fetch`, or used by a field other than `method`. */
function keepsMethod(binding: Binding): boolean {
  const uses = referencesTo(binding)
    .filter((each) => each !== binding.identifier)
    .map(withWrappers);
  return uses.every(({ parent }) => {
    if (parent.type === 'MemberExpression') return !isWritten(parent) || (keyOf(parent) ?? 'method') !== 'method';
    // Its one use as an argument is the one that is being followed.
    return parent.type === 'SpreadElement' || (parent.type === 'CallExpression' && isOnlyArgument(parent, uses));
  });
}

function isOnlyArgument(call: Node, uses: Node[]): boolean {
  return uses.every(
    ({ parent }) => parent === call || (parent.type !== 'CallExpression' && parent.type !== 'SpreadElement'),
  );
}

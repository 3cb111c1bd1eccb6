// Traces an error back to the SDK requests that may have raised it.
import { derive, type Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { nodesIn, reachedFrom } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { descendants, isFunction, methodCall, withWrappers } from '../syntax/tree.js';

const SDK_REQUEST =
  /^(Client\(\)\.(connect|request|ping|complete|callTool|getPrompt|list\w+|\w+Resource|setLoggingLevel)|Server\(\)\.(elicitInput|createMessage|listRoots|ping|request)|Context\.(sendRequest|mcpReq\.(send|elicitInput|requestSampling)))$/;

/** Each call that sends a request to the peer, with the SDK's path for it. */
export const requestsOf = derive((facts): Map<Node, string> => {
  const calls = [...facts.sdkCalls(SDK_REQUEST), ...facts.libraryCalls(RUNTIME, /^(elicit|sample|requestRoots)$/)];
  return new Map(calls.map(({ site, callee }) => [site, callee.path]));
});

/** The requests whose failure this expression may hold, or reject with. */
export function requestsBehind(facts: Facts, error: Node, seen: Set<Node> = new Set()): string[] {
  const origin = definitionOf(error);
  if (seen.has(origin)) return [];
  seen.add(origin);
  if (origin.type === 'MemberExpression') return [];
  if (origin.type !== 'Identifier') return requestsRunBy(facts, origin);
  const binding = bindingOf(origin);
  if (binding?.declaration.type === 'CatchClause' && binding.declaration.parent.type === 'TryStatement') {
    return requestsRunBy(facts, binding.declaration.parent.block);
  }
  return binding ? sourcesOf(facts, binding).flatMap((source) => requestsBehind(facts, source, seen)) : [];
}

/** What is assigned or passed to a variable. For the parameter of a rejection handler, it is the promise. */
function sourcesOf(facts: Facts, binding: Binding): Node[] {
  const { declaration, identifier } = binding;
  if (!isFunction(declaration)) {
    const uses = referencesTo(binding).map(({ parent }) => parent);
    return uses.flatMap((use) => (use.type === 'AssignmentExpression' ? use.right : []));
  }
  const position = declaration.params.indexOf(identifier);
  const edges = facts.flowOf(declaration.file).edgesTo(declaration);
  const passed = edges.flatMap(({ site, how }) => {
    if (site.type !== 'CallExpression') return [];
    return (how === 'catch' ? methodCall(site)?.object : how === 'call' ? site.arguments[position] : undefined) ?? [];
  });
  const receiver = methodCall(withWrappers(declaration).parent);
  return receiver?.name === 'catch' ? [receiver.object] : passed;
}

function requestsRunBy(facts: Facts, node: Node): string[] {
  const own = descendants(node);
  const requests = requestsOf(facts);
  const helpers = own.flatMap((site) =>
    facts
      .flowOf(node.file)
      .edgesFrom(site)
      .map(({ target }) => target),
  );
  const reached = [...helpers, ...reachedFrom(facts, own).keys()].flatMap(nodesIn);
  return [...own, ...reached].flatMap((site) => requests.get(site) ?? []);
}

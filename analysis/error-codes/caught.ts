// Traces an error back to the SDK requests that may have raised it.
import { derive, deriveFor, type Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { nodesIn, reachedFrom } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { type Body, descendants, isFunction, methodCall, withWrappers } from '../syntax/tree.js';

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

const requestsRunBy = deriveFor((facts, node: Node): string[] => {
  if (!requestsOf(facts).size) return [];
  const own = descendants(node);
  const helpers = own.flatMap((site) =>
    facts
      .flowOf(node.file)
      .edgesFrom(site)
      .map(({ target }) => target),
  );
  const reached = [...helpers, ...reachedFrom(facts, own).keys()];
  return [...requestsAmong(facts, own), ...reached.flatMap((body) => requestsIn(facts, body))];
});

const requestsIn = deriveFor((facts, body: Body) => requestsAmong(facts, nodesIn(body)));

function requestsAmong(facts: Facts, nodes: Node[]): string[] {
  const requests = requestsOf(facts);
  return nodes.filter((node) => requests.has(node)).map((site) => requests.get(site)!);
}

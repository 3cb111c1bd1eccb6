import { bySourceOrder, derive, type Facts, type SdkCall } from './facts.js';
import { RUNTIME, SDK } from './flow/values.js';
import { type Server, serversBehindCall, serversOf } from './servers.js';
import type { Invocation, Node } from './syntax/nodes.js';
import { methodCall, textOf } from './syntax/tree.js';

export type AskKind = 'elicitation' | 'sampling' | 'roots';

/** A request from server to client. */
export interface Ask {
  site: Invocation;
  kind: AskKind;
  /**
   * - `method`: `elicitInput` and its like. `raw`: `request` or `sendRequest`. `thrown`: `UrlElicitationRequiredError`.
   * - `bridged`: a helper of the copied runtime, which serves both eras.
   * - `untraced`: it reads as an ask, on an object whose origin cannot be seen.
   */
  form: 'method' | 'raw' | 'thrown' | 'bridged' | 'untraced';
  servers: Server[];
}

const KIND_OF_NAME = new Map<string | number, AskKind>([
  ['elicitInput', 'elicitation'],
  ['elicit', 'elicitation'],
  ['elicitation/create', 'elicitation'],
  ['createMessage', 'sampling'],
  ['requestSampling', 'sampling'],
  ['sample', 'sampling'],
  ['sampling/createMessage', 'sampling'],
  ['listRoots', 'roots'],
  ['requestRoots', 'roots'],
  ['roots/list', 'roots'],
]);

const METHOD = /^(Server\(\)\.(elicitInput|createMessage|listRoots)|Context\.mcpReq\.(elicitInput|requestSampling))$/;
const RAW = /^(Server\(\)\.request|Context\.(sendRequest|mcpReq\.send))$/;

export const asksOf = derive((facts): Ask[] => {
  const asks: Ask[] = [];
  const add = (site: Invocation, form: Ask['form'], kind: AskKind | undefined): void => {
    if (!kind || facts.isTest(site.file)) return;
    const servers = serversBehindCall(facts, site);
    asks.push({ site, kind, form, servers: servers.length ? servers : serversOf(facts) });
  };
  const named = ({ callee }: SdkCall): AskKind | undefined => KIND_OF_NAME.get(callee.path.split('.').at(-1)!);
  for (const call of facts.sdkCalls(METHOD)) add(call.site, 'method', named(call));
  for (const { site } of facts.sdkCalls(RAW)) add(site, 'raw', kindOfRequest(facts, requestArgumentOf(site)));
  for (const { site } of facts.sdkCalls(/^UrlElicitationRequiredError$/)) add(site, 'thrown', 'elicitation');
  for (const call of facts.libraryCalls(RUNTIME, /^(elicit|sample|requestRoots|requestInput)$/)) {
    add(call.site, 'bridged', named(call) ?? kindOfRequest(facts, call.site.arguments[2]));
  }
  const traced = new Set<Node>(asks.map(({ site }) => site));
  for (const file of facts.flow.files) {
    if (!/elicitInput|createMessage|listRoots|roots\/list|elicitation\/create/.test(file.text)) continue;
    for (const call of file.nodesOf('CallExpression'))
      if (!traced.has(call)) add(call, 'untraced', untracedKind(facts, call));
  }
  return asks.sort((a, b) => bySourceOrder(a.site, b.site));
});

function requestArgumentOf(call: Invocation): Node | undefined {
  return call.arguments[methodCall(call)?.name === 'call' ? 1 : 0];
}

function kindOfRequest(facts: Facts, request: Node | undefined): AskKind | undefined {
  const methods = request ? facts.flow.read(facts.valuesOf(request), 'method') : [];
  return (
    methods.map((method) => method.kind === 'constant' && KIND_OF_NAME.get(method.value)).find((kind) => !!kind) ||
    undefined
  );
}

/** A name alone is no evidence, so it takes a receiver of unknown origin and a second sign of MCP. */
function untracedKind(facts: Facts, call: Invocation): AskKind | undefined {
  const { name, object } = methodCall(call) ?? {};
  if (!name || !object || !/^(elicitInput|createMessage|listRoots|request|sendRequest)$/.test(name)) return undefined;
  if (facts.flow.edgesFrom(call).some(({ how }) => how === 'call')) return undefined;
  const receivers = facts.valuesOf(object);
  if (receivers.some((value) => value.kind === 'external' && value.module === SDK && value.path.startsWith('Client'))) {
    return undefined;
  }
  const [argument] = call.arguments;
  if (/request$/i.test(name)) return kindOfRequest(facts, argument);
  const has = (key: string): boolean => {
    return !!argument && facts.valuesOf(argument).some((value) => value.fields?.get(key)?.values.length);
  };
  const isLost = receivers.every(({ kind }) => kind !== 'external');
  const looksLikeMcp = name === 'elicitInput' || (isLost && /server$/i.test(textOf(object)));
  return looksLikeMcp || (isLost && has('maxTokens') && has('messages')) ? KIND_OF_NAME.get(name) : undefined;
}

import { type AskKind, kindOfName, kindOfRequest } from './ask-kinds.js';
import { bySourceOrder, derive, type Facts, type SdkCall } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { type Server, serversBehindCall, serversNear } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { methodCall, propertyOf, stringOf } from '../syntax/tree.js';
import { untracedAsksOf } from './untraced-asks.js';
import { isDead } from '../server/unused.js';

export type { AskKind };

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

const METHOD = /^(Server\(\)\.(elicitInput|createMessage|listRoots)|Context\.mcpReq\.(elicitInput|requestSampling))$/;
const RAW = /^(Server\(\)\.request|Context\.(sendRequest|mcpReq\.send))$/;

export const asksOf = derive((facts): Ask[] => {
  const asks: Ask[] = [];
  const add = (site: Invocation, form: Ask['form'], kind: AskKind | undefined): void => {
    if (!kind || facts.isTest(site.file)) return;
    const servers = serversBehindCall(facts, site);
    asks.push({ site, kind, form, servers: servers.length ? servers : serversNear(facts, site) });
  };
  const named = ({ callee }: SdkCall): AskKind | undefined => kindOfName(callee.path.split('.').at(-1)!);
  for (const call of facts.sdkCalls(METHOD)) add(call.site, 'method', named(call));
  for (const { site } of facts.sdkCalls(RAW)) add(site, 'raw', kindOfRawRequest(facts, requestArgumentOf(site)));
  for (const { site } of facts.sdkCalls(/^UrlElicitationRequiredError$/)) add(site, 'thrown', 'elicitation');
  for (const call of facts.libraryCalls(RUNTIME, /^(elicit|sample|requestRoots|requestInput)$/)) {
    const request = call.site.arguments.length > 2 ? call.site.arguments[2] : call.site.arguments[0];
    add(call.site, 'bridged', named(call) ?? kindOfRawRequest(facts, request));
  }
  const traced = new Set<Node>(asks.map(({ site }) => site));
  for (const [site, kind] of untracedAsksOf(facts)) {
    if (!traced.has(site) && !isDead(facts, site)) add(site, 'untraced', kind);
  }
  return asks.sort((a, b) => bySourceOrder(a.site, b.site));
});

function requestArgumentOf(call: Invocation): Node | undefined {
  return call.arguments[methodCall(call)?.name === 'call' ? 1 : 0];
}

/** A request whose method is only known at run time, as in a proxy, may be any ask. */
function kindOfRawRequest(facts: Facts, request: Node | undefined): AskKind | undefined {
  const kind = kindOfRequest(facts, request);
  if (kind || !request) return kind;
  const literal = definitionOf(request);
  const method = literal.type === 'ObjectExpression' ? propertyOf(literal, 'method')?.value : undefined;
  if (method && stringOf(definitionOf(method)) !== undefined) return undefined;
  const methods = facts.flow.read(facts.valuesOf(request), 'method');
  return methods.length && methods.every((each) => each.kind === 'constant') ? undefined : 'elicitation';
}

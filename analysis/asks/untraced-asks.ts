// What reads as an ask, though the flow cannot follow it to a server. Left as it is, it would fail on 2026-07-28.
import { type AskKind, kindOfName, kindOfRequest } from './ask-kinds.js';
import type { Facts } from '../flow/facts.js';
import { GLOBAL, isExternal } from '../flow/values.js';
import { SERVER_OBJECT, serversNear } from '../server/servers.js';
import type { Call, Node } from '../syntax/nodes.js';
import { keyOf, methodCall, stringOf, textOf, unwrap } from '../syntax/tree.js';

const MAY_ASK = /elicit|createMessage|requestSampling|listRoots|roots\/list|[rR]equest\b|\.send\(|\]\(/;
const ASKING_METHOD = /^(elicitInput|createMessage|requestSampling|listRoots)$/;

export function untracedAsksOf(facts: Facts): [Call, AskKind][] {
  const files = [...facts.flow.files].filter(({ text }) => MAY_ASK.test(text));
  const calls = files.flatMap((file) => file.nodesOf('CallExpression'));
  return calls.flatMap((call) => {
    const kind =
      kindOfLostCall(facts, call) ??
      kindOfComputedCall(facts, call) ??
      kindHandedOver(facts, call) ??
      kindReflected(facts, call);
    return kind ? [[call, kind]] : [];
  });
}

function isFollowed(facts: Facts, call: Call): boolean {
  return facts.flow.edgesFrom(call).some(({ how }) => how === 'call');
}

function kindOfLostCall(facts: Facts, call: Call): AskKind | undefined {
  const method = methodCall(call);
  const isIndirect = /^(bind|call|apply)$/.test(method?.name ?? '');
  const callee = unwrap(isIndirect ? method!.object : call.callee);
  const isMember = callee.type === 'MemberExpression';
  const name = (isMember ? keyOf(callee) : callee.type === 'Identifier' && callee.name) || '';
  const isRaw = /^(request|sendRequest|send)$/.test(name);
  if ((!isRaw && !ASKING_METHOD.test(name)) || isFollowed(facts, call)) return undefined;
  if (facts.valuesOf(callee).some(({ kind }) => kind === 'function')) return undefined;

  const isOnTransport = facts.sdkValuesOf(callee, /ServerTransport\(\)\.send$/).length > 0;
  if (facts.sdkValuesOf(callee).length && !isOnTransport) return undefined;
  if (isRaw) {
    const isOnContext = isMember && /mcpReq$/.test(textOf(callee.object));
    return name !== 'send' || isOnTransport || isOnContext ? kindOfRequest(facts, call.arguments[0]) : undefined;
  }
  const isDistinctive =
    name === 'elicitInput' && (isMember || facts.valuesOf(callee).every(({ kind }) => kind !== 'external'));
  return isDistinctive || (isMember && looksLikeServer(facts, callee.object, call)) ? kindOfName(name) : undefined;
}

/** Other libraries have methods of these names, so it takes a second sign of MCP. */
function looksLikeServer(facts: Facts, receiver: Node, call: Call): boolean {
  const isLost = facts.valuesOf(receiver).every(({ kind }) => kind !== 'external');
  const hasServer = serversNear(facts, call).length > 0;
  if (/(server|mcpReq)$/i.test(textOf(unwrap(receiver)))) return isLost || hasServer;
  const given = call.arguments[0] ? facts.valuesOf(call.arguments[0]) : [];
  const has = (key: string): boolean => given.some((value) => value.fields?.get(key)?.values.length);
  const asksForRoots = hasServer && methodCall(call)?.name === 'listRoots' && !call.arguments.length;
  return isLost && (asksForRoots || (has('maxTokens') && has('messages')));
}

/** `server[name](...)`, in a project that spells out the name of an ask somewhere. */
function kindOfComputedCall(facts: Facts, call: Call): AskKind | undefined {
  const callee = unwrap(call.callee);
  if (callee.type !== 'MemberExpression' || keyOf(callee) !== undefined) return undefined;
  if (!facts.sdkValuesOf(callee.object, /^(Server\(\)|Context(\.mcpReq)?)$/).length) return undefined;
  const strings = facts.flow.nodesOf('Literal').flatMap((each) => stringOf(each) ?? []);
  const name = strings.find((each) => ASKING_METHOD.test(each));
  return name === undefined ? undefined : kindOfName(name);
}

/** `server.elicitInput.bind(server)` that no code in sight calls, since it goes to a library. */
function kindHandedOver(facts: Facts, call: Call): AskKind | undefined {
  const method = methodCall(call);
  const target = method?.name === 'bind' ? unwrap(method.object) : undefined;
  if (target?.type !== 'MemberExpression' || !ASKING_METHOD.test(keyOf(target) ?? '')) return undefined;
  if (!facts.sdkValuesOf(target.object, SERVER_OBJECT).length) return undefined;
  const name = keyOf(target)!;
  const isCalled = facts.sdkCalls(new RegExp(`^Server\\(\\)\\.${name}$`)).some(({ site }) => {
    const receiver = methodCall(site)?.object;
    return !receiver || !facts.sdkValuesOf(receiver, SERVER_OBJECT).length;
  });
  return isCalled ? undefined : kindOfName(name);
}

function kindReflected(facts: Facts, call: Call): AskKind | undefined {
  const [target] = call.arguments;
  const method = methodCall(call);
  if (!target || method?.name !== 'apply') return undefined;
  if (!facts.valuesOf(method.object).some((value) => isExternal(value, GLOBAL, 'Reflect'))) return undefined;
  const names = facts.sdkValuesOf(target, /^(Server|Context)\b/).map(({ path }) => path.split('.').at(-1)!);
  return names.map(kindOfName).find(Boolean);
}

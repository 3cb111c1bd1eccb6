// A helper of the runtime takes the server or the context first, so a call can only be replaced where that is at hand.
import { SDK_CLASS } from '../catalog/flow-sdk.js';
import { firstEffectIn } from '../effects/effects.js';
import { derive, type Facts } from '../flow/facts.js';
import { SERVER_OBJECT } from './servers.js';
import type { Call, Member, Node } from '../syntax/nodes.js';
import { methodCall, ownNodes, unwrap } from '../syntax/tree.js';

export type Receiver =
  /** `server.elicitInput(...)`, `ctx.mcpReq.elicitInput(...)`, `extra.sendRequest(...)`. */
  | { kind: 'object'; node: Node }
  /** `method.call(server, ...)`, which is also how compilers write `server.method?.(...)`. */
  | { kind: 'first'; node: Node }
  /** A context's method that has been taken off it. It works without `this`, so these `binds` of it are needless. */
  | { kind: 'function'; method: string; binds: Call[] }
  /** The call goes through `server.method.bind(server)`, at these places. */
  | { kind: 'bound'; binds: Call[] };

export function receiverOf(facts: Facts, call: Node): Receiver | undefined {
  if (call.type === 'MemberExpression') return objectOf(facts, call);
  if (call.type !== 'CallExpression') return undefined;
  const method = methodCall(call);
  if (method && readsNameOfUnseen(facts, call)) return objectOf(facts, method.member);
  const [callee] = facts.sdkValuesOf(method?.name === 'call' ? method.object : call.callee);
  // Like `super`, a prototype's method skips an override, which a helper would call.
  if (!callee || SDK_CLASS.test(callee.owner?.owner?.path ?? '')) return undefined;
  const name = callee.path.split('.').at(-1)!;
  const object = method?.name === name ? method.object : undefined;
  if (method?.name === 'call') {
    const [self] = call.arguments;
    return self && facts.sdkValuesOf(self, /^(Server\(\)|Context)$/).length ? { kind: 'first', node: self } : undefined;
  }
  if (callee.path.startsWith('Context')) {
    const bare = object && unwrap(object);
    const context = callee.path.includes('mcpReq') ? bare?.type === 'MemberExpression' && bare.object : object;
    if (context && facts.sdkValuesOf(context, /^Context$/).length) return { kind: 'object', node: context };
    return { kind: 'function', method: name === 'sendRequest' ? 'send' : name, binds: bindsOf(facts, callee.path) };
  }
  if (object && facts.sdkValuesOf(object, SERVER_OBJECT).length) return objectOf(facts, method!.member);
  const binds = bindsOf(facts, callee.path).filter(
    ({ arguments: [self] }) => facts.sdkValuesOf(self!, SERVER_OBJECT).length,
  );
  return binds.length ? { kind: 'bound', binds } : undefined;
}

function objectOf(facts: Facts, member: Member): Receiver | undefined {
  const { object } = member;
  // `a?.b()` becomes `a ? helper(a) : undefined`, which works `a` out twice.
  const runsTwice = isOptional(member) && firstEffectIn(facts, ownNodes(object)) !== undefined;
  return object.type === 'Super' || runsTwice ? undefined : { kind: 'object', node: object };
}

/**
 * `getClientVersion()` on what a caller outside the project passes in. The helper serves whichever server that is.
 * A library's object may only pass the call on to a server, which the helper would then miss.
 */
export function readsNameOfUnseen(facts: Facts, call: Call): boolean {
  const method = methodCall(call);
  if (method?.name !== 'getClientVersion' || call.optional) return false;
  return facts.valuesOf(method.object).every(({ kind }) => kind === 'unknown');
}

/** Whether a `?.` on the way to the member may cut the call short. */
export function isOptional(node: Node): boolean {
  const bare = unwrap(node);
  if (bare.type === 'CallExpression') return bare.optional || isOptional(bare.callee);
  return bare.type === 'MemberExpression' && (bare.optional || isOptional(bare.object));
}

function bindsOf(facts: Facts, method: string): Call[] {
  return plainBindsOf(facts).filter((bind) => facts.sdkValuesOf(bind).some(({ path }) => path === method));
}

const plainBindsOf = derive((facts): Call[] =>
  facts.flow
    .nodesOf('CallExpression')
    .filter((call) => methodCall(call)?.name === 'bind' && call.arguments.length === 1),
);

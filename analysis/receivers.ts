// A helper of the runtime takes the server or the context first, so a call can only be replaced where that is at hand.
import { derive, type Facts } from './facts.js';
import { SERVER_OBJECT } from './servers.js';
import type { Call, Invocation, Node } from './syntax/nodes.js';
import { methodCall, unwrap } from './syntax/tree.js';

export type Receiver =
  /** `server.elicitInput(...)`, `ctx.mcpReq.elicitInput(...)`, `extra.sendRequest(...)`. */
  | { kind: 'object'; node: Node }
  /** A context's method that has been taken off it. It works without `this`. */
  | { kind: 'function'; method: string }
  /** The call goes through `server.method.bind(server)`, at these places. */
  | { kind: 'bound'; binds: Call[] };

export function receiverOf(facts: Facts, call: Invocation): Receiver | undefined {
  const [callee] = facts.sdkValuesOf(call.callee);
  if (!callee || call.type !== 'CallExpression') return undefined;
  const name = callee.path.split('.').at(-1)!;
  const method = methodCall(call);
  const object = method?.name === name ? method.object : undefined;
  if (callee.path.startsWith('Context')) {
    const bare = object && unwrap(object);
    const context = callee.path.includes('mcpReq') ? bare?.type === 'MemberExpression' && bare.object : object;
    if (context && facts.sdkValuesOf(context, /^Context$/).length) return { kind: 'object', node: context };
    return { kind: 'function', method: name === 'sendRequest' ? 'send' : name };
  }
  if (object && facts.sdkValuesOf(object, SERVER_OBJECT).length) {
    return object.type === 'Super' ? undefined : { kind: 'object', node: object };
  }
  const binds = serverBindsOf(facts).filter((bind) => facts.sdkValuesOf(bind).some(({ path }) => path === callee.path));
  return binds.length ? { kind: 'bound', binds } : undefined;
}

const serverBindsOf = derive((facts): Call[] =>
  [...facts.flow.files]
    .flatMap((file) => file.nodesOf('CallExpression'))
    .filter((call) => {
      const [self, ...given] = call.arguments;
      return (
        methodCall(call)?.name === 'bind' && self && !given.length && facts.sdkValuesOf(self, SERVER_OBJECT).length
      );
    }),
);

// For code that patches `setRequestHandler` or `setNotificationHandler`. It takes a message's schema, as in SDK 1,
// where SDK 2 passes the name of a method.
import * as core from '@modelcontextprotocol/core';
import { withFlatContext } from './flat-context.js';
import type { Loose } from './loose-result.js';
import { methodOfSchema, wholeMessage } from './message-schema.js';

type SetHandler = (...args: Loose[]) => void;

/** SDK 1 had no such methods, so a patch does not expect them. */
const NEW_METHOD = /^(server\/discover|subscriptions\/)/;

const SCHEMAS = new Map(
  Object.entries(core)
    .filter(([name, schema]) => /(Request|Notification)Schema$/.test(name) && (schema as Loose).shape?.method?.values)
    .map(([, schema]) => [methodOfSchema(schema as object), schema]),
);

/** Wraps a patch, which then gets the schema for the method that SDK 2 names. */
export function withSchemaArgument(patch: (schema: Loose, handler: Loose) => unknown): SetHandler {
  return function (this: object, method: unknown, ...rest: Loose[]) {
    if (typeof method !== 'string') return void patch.call(this, method, rest[0]);
    const schema = rest.length > 1 ? rest[0].params.messageSchema : SCHEMAS.get(method);
    if (schema && !NEW_METHOD.test(method)) return void patch.call(this, schema, rest[rest.length - 1]);
    return void sdkMethodFor(this, method).call(this, method, ...rest);
  };
}

/** Wraps the method that a patch goes on to call with a schema. */
export function withMethodArgument(setHandler: (...args: never[]) => unknown): SetHandler {
  return function (this: object, schema: Loose, ...rest: Loose[]) {
    const set = (setHandler as SetHandler).bind(this);
    if (typeof schema === 'string') return set(schema, ...rest);
    const method = methodOfSchema(schema);
    const params = SCHEMAS.get(method) === schema ? [] : [{ params: wholeMessage(schema) }];
    set(method, ...params, withFlatContext(rest[0]));
  };
}

/** The method as the SDK's base class has it, below every patch and override. */
function sdkMethodFor(owner: object, method: string): SetHandler {
  const name = method.startsWith('notifications/') ? 'setNotificationHandler' : 'setRequestHandler';
  let base = owner as Loose;
  while (name in Object.getPrototypeOf(base)) base = Object.getPrototypeOf(base);
  return base[name];
}

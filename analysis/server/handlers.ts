import { derive, type Facts } from '../flow/facts.js';
import { REGISTRATION } from '../flow/sdk-model.js';
import { methodOfSchema } from '../catalog/protocol.js';
import { type Server, serversCalledAt } from './servers.js';
import { argumentsOf } from '../syntax/arguments.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { type Body, stringOf } from '../syntax/tree.js';

/** One registration on a server. In a loop or a helper, it stands for all that it registers. */
export interface Handler {
  site: Invocation;
  /** The argument that holds the function. */
  expression: Node;
  /** `tools/call` for a tool, and so on. Undefined for a method of the project's own. */
  method: string | undefined;
  /** The tool's, prompt's or resource's name where it is fixed, else the method. */
  name: string;
  bodies: Body[];
  servers: Server[];
}

export const handlersOf = derive((facts): Handler[] =>
  facts.sdkCalls(REGISTRATION).flatMap(({ site, callee }) => {
    const args = argumentsOf(site) ?? site.arguments;
    const [first, second] = args;
    if (!first || callee.path.startsWith('Client') || facts.isTest(site.file)) return [];
    const isLowLevel = callee.path.endsWith('Handler');
    const method = isLowLevel ? methodNamedBy(facts, first) : methodOfRegistration(callee.path);
    const label = callee.path.startsWith('registerApp') ? second : first;
    const name = (label && stringOf(definitionOf(label))) ?? method ?? 'a custom method';
    const bodies = facts.flow.edgesFrom(site).map(({ target }) => target);
    return { site, expression: args.at(-1)!, method, name, bodies, servers: serversCalledAt(facts, site) };
  }),
);

function methodOfRegistration(path: string): string {
  if (/tool$/i.test(path)) return 'tools/call';
  return /prompt$/i.test(path) ? 'prompts/get' : 'resources/read';
}

/** The method that an argument names: by a string in SDK 2, by a schema in SDK 1. */
export function methodNamedBy(facts: Facts, node: Node): string | undefined {
  const methods = [...facts.constantsOf(node), ...facts.sdkValuesOf(node).map(({ path }) => methodOfSchema(path))];
  const [only, ...others] = new Set(methods);
  return typeof only === 'string' && !others.length ? only : undefined;
}

import { derive, type Facts } from '../flow/facts.js';
import { REGISTRATION } from '../flow/sdk-model.js';
import { methodsNamedBy } from './schema-method.js';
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
  /** `tools/call` for a tool, and so on. Undefined where it cannot be seen. */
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
    const methods = isLowLevel ? methodsNamedBy(facts, first) : [methodOfRegistration(callee.path)];
    const label = callee.path.startsWith('registerApp') ? second : first;
    const bodies = facts.flow.edgesFrom(site).map(({ target }) => target);
    const common = { site, expression: args.at(-1)!, bodies, servers: serversCalledAt(facts, site) };
    return (methods.length ? methods : [undefined]).map((method) => {
      return { ...common, method, name: (label && stringOf(definitionOf(label))) ?? method ?? 'a custom method' };
    });
  }),
);

function methodOfRegistration(path: string): string {
  if (/tool$/i.test(path)) return 'tools/call';
  return /prompt$/i.test(path) ? 'prompts/get' : 'resources/read';
}

export function methodNamedBy(facts: Facts, node: Node): string | undefined {
  const [only, ...others] = methodsNamedBy(facts, node);
  return others.length ? undefined : only;
}

import { TASK_REGISTRATION } from '../catalog/tasks.js';
import { derive, type Facts } from '../flow/facts.js';
import { REGISTRATION } from '../catalog/flow-sdk.js';
import { RUNTIME } from '../flow/values.js';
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
  /** Whether it starts a task, whose work may go on after its request. */
  isTask?: boolean;
}

export const handlersOf = derive((facts): Handler[] => [...plainHandlers(facts), ...taskHandlers(facts)]);

function plainHandlers(facts: Facts): Handler[] {
  return facts.sdkCalls(REGISTRATION).flatMap(({ site, callee }) => {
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
  });
}

function taskHandlers(facts: Facts): Handler[] {
  const calls = [...facts.sdkCalls(TASK_REGISTRATION), ...facts.libraryCalls(RUNTIME, TASK_REGISTRATION)];
  return calls.flatMap(({ site }): Handler | [] => {
    const [label, , expression] = site.arguments.slice(-3);
    if (!label || !expression || facts.isTest(site.file)) return [];
    const bodies = facts.flow.edgesFrom(site).map(({ target }) => target);
    const name = stringOf(definitionOf(label)) ?? 'a task';
    return {
      site,
      expression,
      method: 'tools/call',
      name,
      bodies,
      servers: serversCalledAt(facts, site),
      isTask: true,
    };
  });
}

function methodOfRegistration(path: string): string {
  if (/tool$/i.test(path)) return 'tools/call';
  return /prompt$/i.test(path) ? 'prompts/get' : 'resources/read';
}

export function methodNamedBy(facts: Facts, node: Node): string | undefined {
  const [only, ...others] = methodsNamedBy(facts, node);
  return others.length ? undefined : only;
}

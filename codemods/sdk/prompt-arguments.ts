// SDK 2 lists a prompt's arguments by their JSON Schema. Where that may differ from SDK 1's list, the runtime keeps it.
import type { Facts } from '../../analysis/flow/facts.js';
import type { Value } from '../../analysis/flow/values.js';
import { oldRegistrationsOf } from '../../analysis/sdk/registrations.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { zodMajorAt } from '../../analysis/sdk/zod.js';
import { serversCalledAt, serversNear } from '../../analysis/server/servers.js';
import { argumentsOf } from '../../analysis/syntax/arguments.js';
import type { Invocation, Node } from '../../analysis/syntax/nodes.js';
import { methodCall, textOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { wrapServer } from '../wrap-server.js';

const PLAIN_TYPE = /^(string|number|boolean|enum|literal|email|url|uuid)$/;
const PLAIN_STEP = /^(describe|optional|min|max|length|regex|trim|int|positive|email|url|uuid)$/;

export function keepPromptArguments(migration: Migration): void {
  const { facts } = migration;
  const differing = facts
    .sdkCalls(/^(McpServer\(\)\.(prompt|registerPrompt)|RegisteredPrompt\(\)\.update)$/)
    .filter(({ site }) => isOnSdk1(facts, site.file) && !facts.isTest(site.file))
    .filter(({ site, callee }) => !shapesAt(facts, site, callee.path)?.every((shape) => isListedAlike(facts, shape)));
  const servers = differing.flatMap(({ site }) => {
    const called = serversCalledAt(facts, site);
    return called.length ? called : serversNear(facts, site);
  });
  for (const server of new Set(servers)) if (!server.lowLevel) wrapServer(migration, server, ['withListedArguments']);
}

/** Undefined where the arguments cannot be told apart. */
function shapesAt(facts: Facts, site: Invocation, path: string): readonly Value[] | undefined {
  const args = argumentsOf(site);
  if (!args) return undefined;
  if (path.endsWith('.prompt')) {
    const keys = oldRegistrationsOf(facts).calls.find(({ call }) => call === site)?.keys;
    const index = keys?.indexOf('argsSchema') ?? 0;
    const hasShape = index >= 0 && index + 2 < args.length;
    return keys && (hasShape ? facts.valuesOf(args[index + 1]!) : []);
  }
  const config = args[path.endsWith('.update') ? 0 : 1];
  return config && facts.flow.read(facts.valuesOf(config), 'argsSchema');
}

function isListedAlike(facts: Facts, shape: Value): boolean {
  if (shape.kind === 'data') return true;
  if (shape.kind !== 'object' || shape.node.type !== 'ObjectExpression') return false;
  return shape.node.properties.every((each) => each.type === 'Property' && isPlainField(facts, each.value));
}

/** Such as `z.string().min(1).optional().describe('…')`. */
function isPlainField(facts: Facts, field: Node): boolean {
  const bare = unwrap(field);
  if (bare.type === 'CallExpression' && facts.sdkValuesOf(bare.callee, /^completable$/).length) {
    return !!bare.arguments[0] && isPlainField(facts, bare.arguments[0]);
  }
  const steps: string[] = [];
  let link = methodCall(bare);
  for (; link && methodCall(link.object); link = methodCall(link.object)) steps.push(link.name);
  if (!link || !PLAIN_TYPE.test(link.name) || !steps.every((step) => PLAIN_STEP.test(step))) return false;
  const isFromZod = facts.valuesOf(link.object).every((value) => value.kind === 'external' && !value.site);
  // zod 3 hands a description on to a wrapper, and zod 4 does not. The steps are listed from the outside in.
  const keepsDescription = zodMajorAt(facts, field) === 3 || steps.lastIndexOf('describe') <= 0;
  return isFromZod && keepsDescription && !textOf(link.call).includes('description');
}

// Where the solver gave up on something that a migration has to see. What it hides could be anything.
import { COMMON_SDK_MEMBER, REGISTRATION, SDK_OBJECT, SERVER_MEMBER } from '../catalog/flow-sdk.js';
import type { Facts } from '../flow/facts.js';
import { isExternal, LOST, SDK } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { keyOf } from '../syntax/tree.js';

/** Reads of a property, such as `x.registerTool`, that may be of a server, a transport or a context that was lost. */
export function usesOfLostSdkObjects({ flow }: Facts): Node[] {
  const lost = [...flow.lostValues].filter((value) => isExternal(value, SDK, SDK_OBJECT));
  if (!lost.length) return [];
  const destructured = flow.nodesOf('Property').filter(({ parent }) => parent.type === 'ObjectPattern');
  return [...flow.nodesOf('MemberExpression'), ...destructured].filter((read) => {
    const name = keyOf(read) ?? '';
    if (!SERVER_MEMBER.test(name) && !COMMON_SDK_MEMBER.test(name)) return false;
    const owners = flow.valuesOf(read.type === 'Property' ? read.parent : read.object);
    return owners.includes(LOST) && lost.some((value) => !owners.includes(value));
  });
}

/** Registrations, and calls of `connect`, that may be given a handler or a transport that was lost. */
export function callsWithLostArguments(facts: Facts): Node[] {
  if (!facts.flow.lostValues.size) return [];
  const calls = [...facts.sdkCalls(REGISTRATION), ...facts.sdkCalls(/^(Mcp)?Server\(\)\.connect$/)];
  return calls.flatMap(({ site }) => {
    const last = site.arguments.at(-1);
    return last && !facts.isTest(site.file) && facts.valuesOf(last).includes(LOST) ? site : [];
  });
}

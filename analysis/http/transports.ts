// What a program does with its transports, whichever route they belong to.
import { derive } from '../flow/facts.js';
import { type External, isExternal, SDK, type Value } from '../flow/values.js';
import { cached } from '../project/paths.js';
import type { Member } from '../syntax/nodes.js';
import { approachTo } from './listeners.js';

export const membersOf = derive((facts): Member[] => facts.flow.nodesOf('MemberExpression'));

export const isSomeTransport = (value: Value): value is External =>
  isExternal(value, SDK) && value.path.endsWith('Transport()');

export const membersOfTransports = derive((facts) =>
  membersOf(facts).filter(({ object }) => facts.valuesOf(object).some(isSomeTransport)),
);

/** Each map or object in use that keeps transports by key, bare or in records, with those transports. */
export const transportsByStore = derive((facts): Map<Value, Value[]> => {
  const transportsIn = cached((value: Value): Value[] => {
    if (value.kind !== 'object') return isSomeTransport(value) ? [value] : [];
    return [...(value.fields?.values() ?? [])].flatMap(({ values }) => values.filter(isSomeTransport));
  });
  const found = new Map<Value, Value[]>();
  for (const owners of new Set(membersOf(facts).map(({ object }) => facts.valuesOf(object)))) {
    for (const owner of owners) {
      const kept = owner.kind === 'list' || found.has(owner) ? undefined : owner.fields?.get('*');
      if (kept) found.set(owner, kept.values.flatMap(transportsIn));
    }
  }
  return found;
});

export const approachToTransports = derive((facts) => {
  const calls = facts.sdkCalls(/Transport\(\)\.handle(Request|PostMessage)$/).map(({ site }) => site);
  const own = calls.filter(({ file }) => !facts.isTest(file));
  return approachTo(facts, own, own);
});

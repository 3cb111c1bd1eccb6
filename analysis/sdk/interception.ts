// Code that stands between a project and the SDK's registration methods, and would miss or repeat its work in SDK 2.
import type { Facts } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import {
  closest,
  descendants,
  isClass,
  isWritten,
  keyOf,
  methodCall,
  stringOf,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import type { Sdk1Tie } from './ties.js';
import { newNameOf, oldRegistrationsOf } from './registrations.js';
import { isOnSdk1 } from './sides.js';

const OLD_METHOD = /^(tool|prompt|resource)$/;

export type InterceptionKind = 'old-registration' | 'patched-set-handler' | 'patched-request';

export function interceptionsOf(facts: Facts): Sdk1Tie[] {
  const { unclear, calls } = oldRegistrationsOf(facts);
  const files = facts.files.filter((file) => !facts.isTest(file) && isOnSdk1(facts, file));
  const isServer = (node: Node | null): boolean =>
    !!node && facts.sdkValuesOf(node, /^(Mcp)?Server(\(\))?$/).length > 0;
  const members = files.flatMap((file) => file.nodesOf('MemberExpression'));
  const patches = [
    ...members.filter((member) => isWritten(member) && isServer(member.object)),
    ...files
      .flatMap((file) => file.nodesOf('MethodDefinition'))
      .filter((each) => isServer(closest(each, isClass)!.superClass)),
  ];
  const packageOf = ({ file }: Node): unknown => facts.project.packageOf(file);
  // A patch of one spelling would come to act on what was registered by the other.
  const widened = patches.filter((patch) =>
    calls.some(({ call, kind }) => {
      if (packageOf(call) !== packageOf(patch)) return false;
      const isOfNew = (member: (typeof members)[number]): boolean =>
        keyOf(member) === newNameOf(kind) && packageOf(member) === packageOf(patch);
      return keyOf(patch) === newNameOf(kind) || (keyOf(patch) === kind && members.some(isOfNew));
    }),
  );
  const overrides = patches.filter((each) => {
    const isSpelledOut =
      each.type === 'MethodDefinition' && !!each.value.body && each.value.params.at(-1)?.type !== 'RestElement';
    return isSpelledOut && each.file.isTypeScript && OLD_METHOD.test(keyOf(each) ?? '');
  });
  const byComputedName = [
    ...members.filter((member) => keyOf(member) === undefined && isServer(member.object)),
    ...files
      .flatMap((file) => file.nodesOf('NewExpression'))
      .filter((each) => textOf(each.callee) === 'Proxy' && isServer(each.arguments[0] ?? null)),
  ].filter(({ file }) => file.nodesOf('Literal').some((literal) => OLD_METHOD.test(stringOf(literal) ?? '')));
  const ownTypes = calls.flatMap(({ call, kind }) =>
    facts.isTest(call.file) ? [] : ownSignatureFor(facts, call, kind),
  );

  const nodes = new Set([...unclear, ...widened, ...overrides, ...byComputedName, ...ownTypes]);
  return [
    ...[...nodes].map((node): Sdk1Tie => ({ node, kind: 'old-registration' })),
    ...patches
      .filter((patch) => /^set(Request|Notification)Handler$/.test(keyOf(patch) ?? ''))
      .map((node): Sdk1Tie => ({ node, kind: 'patched-set-handler' })),
    ...members
      .filter((member) => keyOf(member) === 'request' && isWritten(member))
      .filter((member) => facts.sdkValuesOf(member.object, /^(Client|Server)\(\)$/).length > 0)
      .map((node): Sdk1Tie => ({ node, kind: 'patched-request' })),
  ];
}

/** The method in a type of the project's own that stands for the server, as in `{ tool(name: string, ...): void }`. */
function ownSignatureFor(facts: Facts, call: Node, kind: string): Node[] {
  const receiver = unwrap(methodCall(call)?.object ?? call);
  const type = receiver.type === 'Identifier' && bindingOf(receiver)?.identifier.typeAnnotation?.typeAnnotation;
  if (!type) return [];
  const named = type.type === 'TSTypeReference' ? facts.valuesOf(type.typeName) : [];
  return [type, ...named.flatMap((value) => (value.kind === 'type' ? value.node : []))]
    .flatMap(descendants)
    .filter((each) => {
      return (each.type === 'TSMethodSignature' || each.type === 'TSPropertySignature') && keyOf(each) === kind;
    });
}

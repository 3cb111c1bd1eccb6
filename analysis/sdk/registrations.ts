// The uses of `tool`, `prompt` and `resource`, which SDK 2 replaced with methods that take a config.
import { derive, type Facts } from '../flow/facts.js';
import { contextPosition } from '../flow/sdk-model.js';
import { argumentsOf, isIndirectCall } from '../syntax/arguments.js';
import type { Call, Member, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import {
  callOf,
  closest,
  descendants,
  isClass,
  isFunction,
  isWritten,
  keyOf,
  textOf,
  unwrap,
  withWrappers,
} from '../syntax/tree.js';
import { sdk1LoadsIn } from './loads.js';
import { zodEntryAt } from './zod.js';

export type Kind = 'tool' | 'prompt' | 'resource';

export interface OldRegistrations {
  /** Each call, with the config key of each argument between the leading ones and the handler. */
  calls: { call: Call; kind: Kind; keys: string[] }[];
  /** Every place that spells one of the methods: in a call, a patch, an override or a type. */
  names: { node: Node; kind: Kind }[];
  /** Where the arguments are passed on in a way that depends on their old order. */
  unclear: Node[];
  /** Where a test looks at the method of a mocked server, which keeps its name. */
  fakeReads: Member[];
}

export const OLD_METHOD = /^(tool|prompt|resource)$/;
export const NEW_METHOD = /^register(Tool|Prompt|Resource)$/;
export const ANY_METHOD = /^(tool|prompt|resource|register(Tool|Prompt|Resource))$/;
const PATH = /^McpServer\(\)\.(tool|prompt|resource)$/;

export function newNameOf(kind: Kind): string {
  return `register${kind[0]!.toUpperCase()}${kind.slice(1)}`;
}

export const oldRegistrationsOf = derive((facts): OldRegistrations => {
  const found: OldRegistrations = { calls: [], names: [], unclear: [], fakeReads: [] };
  const calls = new Map(
    facts.sdkCalls(PATH).map(({ site, callee }) => [site as Call, callee.path.split('.')[1] as Kind]),
  );
  for (const file of facts.files.filter(({ text }) => /[.'" ](tool|prompt|resource)\b/.test(text))) {
    for (const member of file.nodesOf('MemberExpression')) {
      const kind = keyOf(member) as Kind;
      if (!OLD_METHOD.test(kind) || !facts.sdkValuesOf(member.object, /^McpServer\(\)$/).length) continue;
      // A subclass may have a method of this name that is all its own.
      if (isOwnMethod(facts, member) && !facts.sdkValuesOf(member, PATH).length) continue;
      if (isLookAtFake(facts, member)) {
        found.fakeReads.push(member);
        continue;
      }
      found.names.push({ node: member.property, kind });
      const { parent } = withWrappers(member);
      if (parent.type === 'AssignmentExpression' && parent.left === withWrappers(member))
        checkPatch(facts, parent.right, found);
      const call = callOf(member);
      if (call) calls.set(call, kind);
    }
    for (const type of file.nodesOf('TSLiteralType')) {
      const kind = keyOf({ key: type.literal, computed: true }) as Kind;
      if (OLD_METHOD.test(kind) && picksFromServer(facts, type)) found.names.push({ node: type.literal, kind });
    }
    for (const method of file.nodesOf('MethodDefinition')) {
      if (!overridesByForwarding(facts, method)) continue;
      found.names.push({ node: method.key, kind: keyOf(method) as Kind });
      checkPatch(facts, method.value, found);
    }
  }
  for (const [call, kind] of calls) {
    const between = call.arguments.slice(kind === 'resource' ? 2 : 1, -1);
    if (isForwarding(call)) {
      if (!isInPatch(facts, call)) found.unclear.push(call);
    } else if (call.arguments.length >= 2) found.calls.push({ call, kind, keys: keysOf(facts, kind, between) });
  }
  return found;
});

function isLookAtFake(facts: Facts, member: Member): boolean {
  const { file } = member;
  if (!facts.isTest(file) || callOf(member) || isWritten(member)) return false;
  return (
    sdk1LoadsIn(file).some(({ form }) => form === 'mock') || /\b(tool|prompt|resource): *(vi|jest)\./.test(file.text)
  );
}

function isForwarding(call: Call): boolean {
  return isIndirectCall(call) || !argumentsOf(call);
}

function isOwnMethod(facts: Facts, member: Node): boolean {
  return facts.valuesOf(member).some((value) => {
    return (
      value.kind === 'function' &&
      value.node.parent.type === 'MethodDefinition' &&
      !overridesByForwarding(facts, value.node.parent)
    );
  });
}

function overridesByForwarding(facts: Facts, method: Node): boolean {
  if (method.type !== 'MethodDefinition' || !OLD_METHOD.test(keyOf(method) ?? '')) return false;
  const parent = closest(method, isClass)!.superClass;
  return (
    !!parent &&
    facts.sdkValuesOf(parent, /^McpServer$/).length > 0 &&
    method.value.params.at(-1)?.type === 'RestElement'
  );
}

/** Whether the node is part of a function that takes the place of a registration method. */
export function isInPatch(facts: Facts, call: Node): boolean {
  return !!closest(call, (node) => {
    const { parent } = withWrappers(node);
    if (!isFunction(node)) return false;
    const target = parent.type === 'AssignmentExpression' ? unwrap(parent.left) : undefined;
    if (target?.type === 'MemberExpression') return ANY_METHOD.test(keyOf(target) ?? '');
    return (
      (parent.type === 'MethodDefinition' && NEW_METHOD.test(keyOf(parent) ?? '')) ||
      overridesByForwarding(facts, parent)
    );
  });
}

/** The name comes first and the handler last in both forms, so a patch that touches no other argument still fits. */
function checkPatch(facts: Facts, patch: Node, found: OldRegistrations): void {
  const definition = definitionOf(patch);
  if (!isFunction(definition)) {
    if (!facts.isTest(patch.file) && !/\.bind\(/.test(textOf(definition)) && definition.type !== 'MemberExpression')
      found.unclear.push(patch);
    return;
  }
  const rest = definition.params.at(-1);
  const named = definition.params.filter((each) => textOf(each).split(':')[0] !== 'this');
  const binding =
    rest?.type === 'RestElement' && rest.argument.type === 'Identifier' ? bindingOf(rest.argument) : undefined;
  const first = named.length === 1 ? '\\[0\\]|' : '';
  const endsOnly = new RegExp(
    `^(${first}\\[[\\w. -]*[a-z][\\w. -]*\\]|\\.(length|pop\\(|push\\(|at\\(-1\\)|slice\\(0, -1\\)|map\\(|find(Last)?(Index)?\\()|\\s*[,)\\]]| as )`,
  );
  const fits =
    binding &&
    named.length <= 2 &&
    referencesTo(binding).every(({ file, end }) => endsOnly.test(file.text.slice(end, end + 40)));
  if (!fits || descendants(definition).some((node) => node.type === 'Identifier' && node.name === 'arguments'))
    found.unclear.push(patch);
}

/** `McpServer['tool']` or `Pick<McpServer, 'tool'>`. */
function picksFromServer(facts: Facts, literal: Node): boolean {
  const { parent } = literal.parent.type === 'TSUnionType' ? literal.parent : literal;
  const owner =
    parent.type === 'TSIndexedAccessType'
      ? parent.objectType
      : parent.type === 'TSTypeParameterInstantiation' && parent.params[0];
  return !!owner && owner.type === 'TSTypeReference' && facts.sdkValuesOf(owner.typeName, /^McpServer$/).length > 0;
}

function keysOf(facts: Facts, kind: Kind, args: Node[]): string[] {
  if (kind === 'resource' || !args.length) return [];
  const schema = kind === 'tool' ? 'inputSchema' : 'argsSchema';
  const isDescribed = args.length === (kind === 'tool' ? 3 : 2) || isText(facts, args[0]!);
  const rest = args.slice(isDescribed ? 1 : 0);
  const isAnnotations = kind === 'tool' && rest.length === 1 && holdsAnnotations(facts, rest[0]!);
  return [...(isDescribed ? ['description'] : []), ...(isAnnotations ? ['annotations'] : [schema, 'annotations'])];
}

function holdsAnnotations(facts: Facts, node: Node): boolean {
  const values = facts.valuesOf(node).filter(({ kind }) => kind === 'object');
  if (!values.length) return /annotations$/i.test(textOf(node));
  return contextPosition('.tool', [{ values: [] }, { values }, { values: [] }]) === 0;
}

function isText(facts: Facts, node: Node): boolean {
  const definition = definitionOf(node);
  if (/^(Literal|TemplateLiteral|BinaryExpression)$/.test(definition.type)) return true;
  const values = facts.valuesOf(node);
  if (values.some(({ kind }) => kind === 'object') || zodEntryAt(facts, node)) return false;
  const declared = definition.type === 'Identifier' && bindingOf(definition)?.identifier.typeAnnotation;
  if (declared && !/\bany\b/.test(textOf(declared))) return /^:\s*string\b/.test(textOf(declared));
  if (values.length && values.every(({ kind }) => kind === 'data' || kind === 'constant')) return true;

  // Out of sight, as from a library, so its name has to tell, or else whether the handler takes arguments.
  if (/desc|summary|doc|help/i.test(textOf(node))) return true;
  if (/schema|shape|param|args|input|annotations/i.test(textOf(node))) return false;
  const args = (node.parent as Call).arguments;
  const handler = definitionOf(args.at(-1)!);
  const first = isFunction(handler) ? handler.params[0] : undefined;
  return args.length > 3 || (isFunction(handler) && (!first || /^_?(extra|ctx|context)\b/.test(textOf(first))));
}

// Code that stands between a project and the SDK's methods, and so depends on the arguments that they had in SDK 1.
import { MOVED_FIELDS } from '../catalog/sdk-context.js';
import { derive, type Facts } from '../flow/facts.js';
import { SDK } from '../flow/values.js';
import type { Package } from '../project/project.js';
import { serversAt } from '../server/servers.js';
import { argumentsOf, isIndirectCall } from '../syntax/arguments.js';
import type { Invocation, Member, Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf, definitionOf } from '../syntax/scope.js';
import type { SourceFile } from '../syntax/source-file.js';
import {
  closest,
  descendants,
  isClass,
  isFunction,
  isWritten,
  keyOf,
  methodCall,
  stringOf,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import { ANY_METHOD, isInPatch, NEW_METHOD, newNameOf, OLD_METHOD, oldRegistrationsOf } from './registrations.js';
import { isOnSdk1 } from './sides.js';

export const SET_HANDLER = /^set(Request|Notification)Handler$/;

type Patch = Member | NodeOf<'MethodDefinition'>;

const programFilesOf = derive((facts): SourceFile[] =>
  facts.files.filter((file) => !facts.isTest(file) && isOnSdk1(facts, file)),
);

const membersOf = derive((facts): Member[] =>
  programFilesOf(facts).flatMap((file) => file.nodesOf('MemberExpression')),
);

function isServer(facts: Facts, node: Node | null | undefined): boolean {
  return !!node && facts.sdkValuesOf(node, /^(Mcp)?Server(\(\))?$/).length > 0;
}

/** Each write to a member of a server or a client, and each method of a subclass of one. */
export const patchesOf = derive((facts): Patch[] => {
  const isPeer = (node: Node | null): boolean =>
    !!node && facts.sdkValuesOf(node, /^((Mcp)?Server|Client)(\(\))?$/).length > 0;
  const methods = programFilesOf(facts).flatMap((file) => file.nodesOf('MethodDefinition'));
  return [
    ...membersOf(facts).filter((member) => isWritten(member) && isPeer(member.object)),
    ...methods.filter((each) => isPeer(closest(each, isClass)!.superClass)),
  ];
});

/** Where a server's method of one of these names may be reached or replaced with no plain member access. */
export function computedUsesOf(facts: Facts, names: RegExp): Node[] {
  const proxies = programFilesOf(facts)
    .flatMap((file) => file.nodesOf('NewExpression'))
    .filter((each) => textOf(each.callee) === 'Proxy' && isServer(facts, each.arguments[0]));
  const members = membersOf(facts).filter((member) => keyOf(member) === undefined && isServer(facts, member.object));
  const computed = [...members, ...proxies].filter(({ file }) =>
    file.nodesOf('Literal').some((literal) => names.test(stringOf(literal) ?? '')),
  );
  return [...computed, ...patchesByLibrary(facts, names)];
}

/** Such as `Object.assign(server, { tool })`, `Object.defineProperty(server, 'tool', …)` or a tracer's `wrap`. */
function patchesByLibrary(facts: Facts, names: RegExp): Node[] {
  const namesMethod = (node: Node): boolean => {
    const literals = facts.valuesOf(node).flatMap((value) => (value.kind === 'object' ? value.node : []));
    const properties = literals.flatMap((each) => (each.type === 'ObjectExpression' ? each.properties : []));
    const keys = properties.map((each) => (each.type === 'Property' && keyOf(each)) || '');
    return [stringOf(definitionOf(node)) ?? '', ...keys].some((key) => names.test(key));
  };
  return facts.flow.libraryCalls.flatMap(({ site, callee }) => {
    const [owner, what] = 'arguments' in site && callee.module !== SDK ? site.arguments : [];
    return what && isServer(facts, owner) && isOnSdk1(facts, site.file) && namesMethod(what) ? site : [];
  });
}

/** Whether it cannot be told at a call which argument is which. */
export function hidesArguments(facts: Facts, site: Invocation): boolean {
  const callee = isIndirectCall(site) ? methodCall(site)!.object : site.callee;
  return !argumentsOf(site) || facts.valuesOf(callee).some(({ kind }) => kind === 'bound');
}

/** The places that need the registration methods as SDK 1 had them, since no rewrite of the calls would do. */
export const oldMethodUsesOf = derive((facts): Node[] => {
  const { unclear, calls } = oldRegistrationsOf(facts);
  const overrides = patchesOf(facts).filter((each) => {
    const isSpelledOut =
      each.type === 'MethodDefinition' && !!each.value.body && each.value.params.at(-1)?.type !== 'RestElement';
    return isSpelledOut && each.file.isTypeScript && OLD_METHOD.test(keyOf(each) ?? '');
  });
  const uses = [
    ...unclear,
    ...overrides,
    ...patchesOfOneSpelling(facts),
    ...patchesThatReadSchemas(facts),
    ...hiddenRegistrations(facts),
    ...computedUsesOf(facts, ANY_METHOD),
    ...calls.flatMap(({ call, kind }) => (facts.isTest(call.file) ? [] : ownSignatureFor(facts, call, kind))),
  ].filter(({ file }) => isOnSdk1(facts, file));
  return [...new Set([...uses, ...callsFromOtherPackages(facts, uses)])];
});

/** With the calls renamed, such a patch would come to act on what was registered by the other spelling. */
function patchesOfOneSpelling(facts: Facts): Patch[] {
  const packageOf = ({ file }: Node): Package => facts.project.packageOf(file);
  const { calls } = oldRegistrationsOf(facts);
  return patchesOf(facts).filter((patch) => {
    const kinds = new Set(calls.flatMap(({ call, kind }) => (packageOf(call) === packageOf(patch) ? kind : [])));
    const isSpelled = (name: string): boolean =>
      membersOf(facts).some((member) => keyOf(member) === name && packageOf(member) === packageOf(patch));
    const name = keyOf(patch);
    return [...kinds].some((kind) => name === newNameOf(kind) || (name === kind && isSpelled(newNameOf(kind))));
  });
}

/** These have to get a schema as its author wrote it, and not as it is adapted for SDK 2. */
function patchesThatReadSchemas(facts: Facts): Patch[] {
  const adapted = new Set<Node>(facts.sdkCalls(/^McpServer\(\)\.register\w+$/).map(({ site }) => site));
  // A call of an override is the project's own, and is left as it is.
  const getsAdapted = (patch: Patch): boolean =>
    patch.type === 'MemberExpression' ||
    (isFunction(patch.value) && facts.flow.edgesTo(patch.value).some(({ site }) => adapted.has(site)));
  return patchesOf(facts)
    .filter((patch) => NEW_METHOD.test(keyOf(patch) ?? '') && getsAdapted(patch))
    .filter(({ file }) => spellsAny(file, ['inputSchema', 'outputSchema', 'argsSchema']));
}

function spellsAny(file: SourceFile, names: (string | undefined)[]): boolean {
  return names.some((name) => name && file.text.includes(name) && file.identifiersNamed(name).length > 0);
}

/** Whether the code at a place, or any that it loads, names a field that SDK 2's context has moved. */
export function mayReadOldContext(facts: Facts, { file }: Node): boolean {
  return [...facts.flow.loadedBy([file])].some((each) => spellsAny(each, [...MOVED_FIELDS.keys()]));
}

/** A patch that passes on what it was given needs nothing, unless it may read the context on the way. */
function hiddenRegistrations(facts: Facts): Node[] {
  return facts
    .sdkCalls(/^McpServer\(\)\.(tool|prompt|resource|register(Tool|Prompt|Resource))$/)
    .map(({ site }) => site)
    .filter((site) => !facts.isTest(site.file) && hidesArguments(facts, site))
    .filter((site) => !isInPatch(facts, site) || (hidesHandler(site) && mayReadOldContext(facts, site)));
}

function hidesHandler(site: Invocation): boolean {
  return methodCall(site)?.name === 'apply' || site.arguments.at(-1)?.type === 'SpreadElement';
}

/** Renamed, these would pass by a patch in the package that makes their server. */
function callsFromOtherPackages(facts: Facts, uses: Node[]): Node[] {
  const packages = new Set(uses.map(({ file }) => facts.project.packageOf(file)));
  const isOfUser = ({ file }: Node): boolean => packages.has(facts.project.packageOf(file));
  if (!packages.size) return [];
  return oldRegistrationsOf(facts)
    .calls.map(({ call }) => call)
    .filter((call) => !isOfUser(call))
    .filter((call) => serversAt(facts, methodCall(call)?.object ?? call).some(({ site }) => isOfUser(site)));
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

// A patch of `setRequestHandler` goes on taking and passing a schema. The runtime translates on both of its sides.
import { derive, type Facts } from '../../analysis/flow/facts.js';
import type { Package } from '../../analysis/project/project.js';
import { hidesArguments, patchesOf, SET_HANDLER } from '../../analysis/sdk/interception.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import type { Member, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { callOf, isWritten, keyOf, textOf, unwrap, withWrappers } from '../../analysis/syntax/tree.js';
import { indentOf, styleOf } from '../edit/style.js';
import { respell } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';

export const SETS_HANDLER = /^(Server|Client|Protocol)\(\)\.set(Request|Notification)Handler$/;

const isSetHandler = (node: Parameters<typeof keyOf>[0]): boolean => SET_HANDLER.test(keyOf(node) ?? '');

const packagesThatPassSchemas = derive((facts): Set<Package> => {
  const hidden = facts
    .sdkCalls(SETS_HANDLER)
    .map(({ site }) => site)
    .filter((site) => isOnSdk1(facts, site.file) && !facts.isTest(site.file) && hidesArguments(facts, site));
  return new Set(
    [...patchesOf(facts).filter(isSetHandler), ...hidden].map(({ file }) => facts.project.packageOf(file)),
  );
});

export function passesSchemas(facts: Facts, file: SourceFile): boolean {
  return packagesThatPassSchemas(facts).has(facts.project.packageOf(file));
}

export function translateHandlerPatches(migration: Migration): void {
  const { facts } = migration;
  const members = facts.files
    .filter((file) => passesSchemas(facts, file))
    .flatMap((file) => file.nodesOf('MemberExpression'))
    .filter((member) => isSetHandler(member) && facts.sdkValuesOf(member.object, /^(Server|Client)\(\)$/).length);
  for (const member of members) translateMember(migration, member);
  for (const patch of patchesOf(facts)) {
    if (patch.type === 'MethodDefinition' && isSetHandler(patch)) translateOverride(migration, patch);
  }
}

/** Whether the call spells the method and one of the SDK's or the project's schemas, and so is rewritten as usual. */
export function isPlainCall(facts: Facts, call: Node): boolean {
  if (call.type !== 'CallExpression' || call.arguments.length !== 2 || hidesArguments(facts, call)) return false;
  const member = unwrap(call.callee);
  if (member.type !== 'MemberExpression' || !isSetHandler(member) || member.object.type === 'Super') return false;
  return !callsOverride(facts, member);
}

function callsOverride(facts: Facts, member: Member): boolean {
  return facts
    .valuesOf(member)
    .some((value) => value.kind === 'function' && value.node.parent.type === 'MethodDefinition');
}

function translateMember({ facts, edit, imports }: Migration, member: Member): void {
  const { parent } = withWrappers(member);
  const call = callOf(member);
  if (isWritten(member)) {
    if (parent.type === 'AssignmentExpression')
      edit.wrap(parent.right, `${imports.runtime(member, 'withSchemaArgument')}(`, ')');
  } else if (call && callsOverride(facts, member)) {
    if (member.file.isTypeScript) respell(edit, member.property, nameOfOverride(member));
  } else if (call && !isPlainCall(facts, call)) {
    const self = member.object.type === 'Super' ? 'this' : textOf(member.object);
    edit.wrap(member, `${imports.runtime(member, 'withMethodArgument')}(`, `.bind(${self}))`);
  } else if (!call && !facts.isTest(member.file)) {
    edit.wrap(member, `${imports.runtime(member, 'withMethodArgument')}(`, ')');
  }
}

/** TypeScript would refuse an override with SDK 1's signature, so there it gets a name of its own. */
function nameOfOverride(node: Member | NodeOf<'MethodDefinition'>): string {
  return `${keyOf(node)}${node.file.isTypeScript ? 'BySchema' : ''}`;
}

function translateOverride({ edit, imports }: Migration, method: NodeOf<'MethodDefinition'>): void {
  const { file, start, key } = method;
  const modifiers = file.text.slice(start, key.start).replace(/\boverride\s+/, '');
  if (file.isTypeScript) edit.replace({ file, start, end: key.end }, modifiers, nameOfOverride(method));
  if (!method.value.body) return;
  const { indent, semicolon } = styleOf(file);
  const patch = `${imports.runtime(method, 'withSchemaArgument')}(this.prototype.${nameOfOverride(method)})`;
  const install = `this.prototype.${keyOf(method)} = ${patch}${semicolon}`;
  edit.insertAfter(method, `static {\n${indentOf(method)}${indent}${install}\n${indentOf(method)}}`);
}

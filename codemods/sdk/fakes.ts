// Tests whose fake servers stand in for methods that the program no longer calls in the same way.
import { type Kind, newNameOf } from '../../analysis/sdk/registrations.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { definitionOf, isVariable } from '../../analysis/syntax/scope.js';
import {
  closest,
  isFunction,
  keyOf,
  methodCall,
  propertyOf,
  stringOf,
  textOf,
  withWrappers,
} from '../../analysis/syntax/tree.js';
import { indentOf, quoted, startsLine, styleOf } from '../edit/style.js';
import { respell } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';
import { readMethodsDirectly } from './fake-handlers.js';
import { movedRegistrationsOf } from './old-methods.js';
import { specMethodOf } from './handlers.js';

export function moveFakes(migration: Migration): void {
  const { facts } = migration;
  const { project } = facts;
  const { calls } = movedRegistrationsOf(facts);
  // The program may have stand-ins too, such as one that collects the names of tools.
  for (const kind of new Set(calls.map((each) => each.kind))) {
    const receivers = calls.flatMap(
      (each) => (each.kind === kind && !facts.isTest(each.call.file) && methodCall(each.call)?.object) || [],
    );
    const standIns = receivers
      .flatMap((each) => facts.valuesOf(each))
      .flatMap((value) => (value.kind === 'object' ? (value.class?.node.body ?? value.node) : []));
    for (const file of new Set(standIns.map((each) => each.file))) {
      if (!file.isTest) forwardRegistrations(migration, file, kind, (owner) => standIns.includes(owner));
    }
  }
  for (const file of project.files.filter((each) => each.isTest && isOnSdk1(facts, each))) {
    const own = calls.filter(({ call }) => project.packageOf(call.file) === project.packageOf(file));
    for (const kind of new Set(own.map((each) => each.kind))) {
      if (new RegExp(`\\b${kind}\\b`).test(file.text)) forwardRegistrations(migration, file, kind);
    }
    if (own.length && file.isTypeScript) typeFakes(migration, file);
    if (/(Request|Notification)Schema/.test(file.text)) nameMethods(migration, file);
    readMethodsDirectly(migration, file);
  }
}

function isStub(node: Node): boolean {
  const definition = definitionOf(node);
  return (
    isFunction(definition) ||
    /^(vi|vitest|jest|mock|t\.mock|sinon)\s*\.(fn|stub|spy)\b|^\w*[mM]ock/.test(textOf(definition))
  );
}

/** The fake keeps its method, and so the test keeps every look at what that was called with. */
function forwardRegistrations(
  { edit, imports }: Migration,
  file: SourceFile,
  kind: Kind,
  isFake: (owner: Node) => boolean = () => true,
): void {
  const name = newNameOf(kind);
  const forward = (place: Node): string => `${imports.runtime(place, 'forwardTo')}(${quoted(file, kind)})`;
  const lacksIt = (members: Node[]): boolean => !members.some((each) => 'key' in each && textOf(each.key) === name);
  const { semicolon } = styleOf(file);
  for (const property of file.nodesOf('Property')) {
    const { parent } = property;
    if (parent.type !== 'ObjectExpression' || keyOf(property) !== kind) continue;
    if (!isFake(parent) || !isStub(property.value) || !lacksIt(parent.properties)) continue;
    edit.wrap(property, '', `,${startsLine(property) ? `\n${indentOf(property)}` : ' '}${name}: ${forward(property)}`);
  }
  for (const member of [...file.nodesOf('MethodDefinition'), ...file.nodesOf('PropertyDefinition')]) {
    const { parent } = member;
    if (parent.type !== 'ClassBody' || keyOf(member) !== kind || !member.value || !isStub(member.value)) continue;
    const isSubclass = 'superClass' in parent.parent && parent.parent.superClass;
    if (!isSubclass && isFake(parent) && lacksIt(parent.body))
      edit.insertAfter(member, `${name} = ${forward(member)}${semicolon}`);
  }
  for (const { left, right, parent } of file.nodesOf('AssignmentExpression')) {
    if (left.type !== 'MemberExpression' || left.object.type !== 'ThisExpression' || keyOf(left) !== kind) continue;
    if (file.isTest && isStub(right)) edit.insertAfter(parent, `this.${name} = ${forward(left)}${semicolon}`);
  }
  for (const call of file.nodesOf('CallExpression')) {
    const [owner, method] = call.arguments;
    if (
      !file.isTest ||
      methodCall(call)?.name !== 'spyOn' ||
      stringOf(method) !== kind ||
      !/server/i.test(textOf(owner!))
    )
      continue;
    respell(edit, method!, quoted(file, name));
  }
}

/** A fake that is typed as an McpServer still has the old methods, which that type no longer does. */
function typeFakes({ facts, edit, imports }: Migration, file: SourceFile): void {
  if (!facts.files.includes(file)) return;
  const fakeType = (place: Node): string => imports.runtime(place, 'FakeServer', { type: true });
  const types = file
    .nodesOf('TSTypeReference')
    .filter(({ typeName }) => facts.sdkValuesOf(typeName, /^McpServer$/).length);
  const makesFakes =
    types.some((type) => closest(type, (node) => node.type === 'TSAsExpression')) &&
    !file.text.includes('new McpServer');
  const looksAtFake = file.nodesOf('MemberExpression').some((member) => {
    return (
      /^(tool|prompt|resource)$/.test(keyOf(member) ?? '') &&
      facts.valuesOf(member.object).some((value) => {
        return (
          value.kind === 'object' &&
          value.node.file === file &&
          isStub(propertyIn(value.node, keyOf(member)!) ?? member.object)
        );
      })
    );
  });
  if (makesFakes && looksAtFake) {
    for (const type of types) {
      const isOperand = /^TS(Array|IndexedAccess)Type$/.test(type.parent.type);
      edit.wrap(type, isOperand ? '(' : '', ` & ${fakeType(type)}${isOperand ? ')' : ''}`);
    }
    return;
  }
  for (const { object } of movedRegistrationsOf(facts).fakeReads.filter((read) => read.file === file)) {
    edit.wrap(object, '(', ` as unknown as ${fakeType(object)})`);
  }
}

function propertyIn(object: Node, name: string): Node | undefined {
  return object.type === 'ObjectExpression' ? propertyOf(object, name)?.value : undefined;
}

/** A test that looks a handler up by its schema now finds it under the method's name. */
function nameMethods({ facts, edit }: Migration, file: SourceFile): void {
  if (!facts.files.includes(file)) return;
  for (const node of file.nodesOf('Identifier').filter((each) => each.name.endsWith('Schema') && isVariable(each))) {
    const outer = withWrappers(node);
    const { parent } = outer;
    const isKey =
      parent.type === 'BinaryExpression' ||
      parent.type === 'SwitchCase' ||
      (parent.type === 'CallExpression' && !facts.sdkValuesOf(parent.callee).length);
    const method = isKey && file.text.includes('Handler') ? specMethodOf(facts, node) : undefined;
    if (method && !reachesSdk(facts, parent)) edit.replace(outer, quoted(file, method));
  }
}

/** Whether a call runs a function of the project's that registers a handler with what it is given. */
function reachesSdk(facts: Migration['facts'], call: Node): boolean {
  const edges = facts.flowOf(call.file).edgesFrom(call);
  return edges.some(({ target, how }) => how === 'call' && /\.set(Request|Notification)Handler\(/.test(textOf(target)));
}

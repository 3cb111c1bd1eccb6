// Moves the construction of a server that all requests shared into a function.
import type { Factory, Local } from '../../analysis/http/shared/variable.js';
import { mentions, variableOf } from '../../analysis/http/syntax.js';
import type { Verdict } from '../../analysis/http/verdict.js';
import type { Call, Identifier, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { isVariable, lookUp, referencesTo } from '../../analysis/syntax/scope.js';
import { bare, contains, isFunction, statementOf } from '../../analysis/syntax/tree.js';
import type { Editor, Part } from '../edit/editor.js';
import { indentOf, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { callInPlaceOf, extractMethod } from './factory-method.js';
import { gapAbove, move, separate, siblingsOf } from './lines.js';
import { freeName } from './names.js';
import type { Removal } from './plan/removal.js';
import { isWholeStatement } from './plan/transport-code.js';

export interface Build {
  /** The function that was written for it. */
  name?: string;
  isAsync: boolean;
}

/** A route that stops using the shared server, with what it loses anyway. */
export interface User {
  verdict: Verdict;
  removal: Removal;
}

/** Makes the routes that share one server build their own. */
export function buildPerRequest(migration: Migration, users: User[]): Build {
  const { edit } = migration;
  const rebuilds = users.map(({ verdict }) => verdict.rebuild!);
  for (const { verdict, removal } of users) {
    for (const call of verdict.rebuild!.closes.filter((each) => !removal.has(each))) {
      if (isWholeStatement(call)) removal.remove(statementOf(call));
      else edit.replace(call, 'Promise.resolve()');
    }
  }
  const factories = rebuilds.filter((each) => each.kind === 'variable');
  if (factories.length) return extractFactory(migration, factories, users);
  const fields = rebuilds.filter((each) => each.kind === 'field');
  if (fields.length)
    return extractMethod(
      edit,
      fields,
      users.map(({ removal }) => removal),
    );
  for (const each of rebuilds) if (each.kind === 'instance') edit.replace(each.root, `new ${each.className}()`);
  return { isAsync: false };
}

function extractFactory(migration: Migration, factories: Factory[], users: User[]): Build {
  const { edit } = migration;
  const [factory] = factories as [Factory];
  const { binding, definition, statements, value, nodes } = factory;
  const places = factories.map(({ root, passed }) => passed?.argument ?? root);
  const isGone = (node: Node): boolean =>
    factories.some(
      ({ root, passed, closes, locals }) =>
        locals.some(({ names }) => names.some((name) => name === node)) ||
        node === root ||
        node === passed?.argument ||
        closes.some((call) => contains(call, node)),
    ) || users.some(({ removal }) => removal.has(node));
  const isExported = statementOf(binding.identifier).type === 'ExportNamedDeclaration';
  const isStillUsed = isExported || definition.type === 'ExpressionStatement' || !factory.names.every(isGone);
  const isAsync = nodes.some(({ type }) => type === 'AwaitExpression');

  const existing = statements.length ? undefined : plainCallee(value, places);
  const name = nameFor(definition, places);
  if (!existing) {
    const isShared = places.some(({ file }) => file !== definition.file);
    writeFactory(migration, factory, { name, isAsync, isStillUsed, isShared });
  } else if (!isStillUsed) {
    users[0]!.removal.remove(definition);
    users[0]!.removal.keep(bare(value));
  }
  for (const { root, passed, locals } of factories) {
    const callee = existing ?? nameAt(migration, passed?.argument ?? root, definition, name);
    const call = [passed ? passFactory(migration, passed, callee, isAsync) : callee, '()'];
    for (const local of locals) declareOwnServer(migration, local, isAsync ? ['await ', ...call] : call);
    if (!locals.some(({ names }) => names.some((each) => each === root))) callInPlaceOf(edit, root, call, isAsync);
  }
  const isCalledByName = !existing && factories.every(({ passed, locals }) => !passed && !locals.length);
  return { isAsync, ...(isCalledByName && { name }) };
}

function declareOwnServer({ edit }: Migration, { before, names }: Local, value: Part[]): void {
  const shared = names[0]!;
  const isRenamed = variableOf(shared)!.kind === 'parameter';
  const name = isRenamed ? shared.name : freeName(before, before.parent, 'server', 'ownServer');
  edit.insertBefore(before, `const ${name} = `, ...value, styleOf(before.file).semicolon);
  for (const use of names) rename(edit, use, name);
}

function rename(edit: Editor, use: Identifier, name: string): void {
  if (use.name === name) return;
  edit.replace(use, use.parent.type === 'Property' && use.parent.shorthand ? `${use.name}: ${name}` : name);
}

/** Gives the name of the parameter, which now takes the factory. */
function passFactory(
  { edit }: Migration,
  { argument, parameter }: NonNullable<Factory['passed']>,
  factory: Part,
  isAsync: boolean,
): string {
  const name = freeName(parameter, parameter.parent, 'newServer');
  const type = parameter.typeAnnotation?.typeAnnotation;
  const returns: Part[] = type ? (isAsync ? [': () => Promise<', type, '>'] : [': () => ', type]) : [];
  edit.replace(parameter, name, ...returns);
  edit.replace(argument, factory);
  return name;
}

/** `createServer` in `const server = createServer()`, if the routes can call it too. */
function plainCallee(value: Node, places: Node[]): Node | undefined {
  const call = bare(value);
  const callee = call.type === 'CallExpression' && !call.arguments.length ? variableOf(call.callee) : undefined;
  return callee && places.every((place) => lookUp(callee.name, place) === callee) ? (call as Call).callee : undefined;
}

function nameFor(definition: Node, places: Node[]): string {
  const candidates = ['createMcpServer', 'buildMcpServer'];
  const free = candidates.filter((name) => places.every(({ file }) => !file.identifiersNamed(name).length));
  return freeName(definition, definition.file.ast, free[0] ?? 'newMcpServer', ...free);
}

function writeFactory(
  { edit }: Migration,
  { binding, value, definition, statements }: Factory,
  { name, isAsync, isStillUsed, isShared }: { name: string; isAsync: boolean; isStillUsed: boolean; isShared: boolean },
): void {
  const { semicolon, indent: step } = styleOf(definition.file);
  const indent = indentOf(definition);
  const inner = indent + step;
  const namesServer = (node: Node): boolean => node.type === 'Identifier' && node.name === 'server' && isVariable(node);
  const taken = [value, ...statements].some((each) => mentions(each, namesServer));
  const local = isStillUsed && !taken && !lookUp('server', definition) ? 'server' : binding.name;
  for (const use of referencesTo(binding)) if (statements.some((each) => contains(each, use))) rename(edit, use, local);

  const head: Part = { file: definition.file, start: definition.start, end: value.start };
  // The shared instance is built once all that it is built from exists.
  const last = statements.findLast((each) => each.start > definition.start && !isFunction(each));
  const isApart =
    last &&
    siblingsOf(last).some(
      (each) => each.start > definition.start && each.start < last.start && !statements.includes(each),
    );
  const above = isApart && !gapAbove(last) ? '\n' : '\n\n';
  const instance: Part[] = isStillUsed ? [above + indent, head, `${isAsync ? 'await ' : ''}${name}()${semicolon}`] : [];
  const moved = statements.map((each) => move(edit, each, inner, ...(each === last ? instance : [])));
  separate(edit, definition);
  const gap = statements.some(gapAbove) ? '\n' : '';
  edit.replace(
    definition,

    `${isShared ? 'export ' : ''}${isAsync ? 'async ' : ''}function ${name}() {`,
    { parts: [`\n${indent}const ${local} = `, value, semicolon], from: indent, to: inner },
    ...moved,
    `${gap}\n${inner}return ${local}${semicolon}\n${indent}}`,
    ...(last ? [] : instance),
  );
}

/** In another file, the factory is imported from where the server was. */
function nameAt({ imports }: Migration, place: Node, definition: Node, name: string): string {
  if (place.file === definition.file) return name;
  const { source } = variableOf(place)!.declaration.parent as NodeOf<'ImportDeclaration'>;
  return imports.add(place, String(source.value), name);
}

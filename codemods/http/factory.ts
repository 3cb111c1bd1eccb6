// Moves the construction of a server that all requests shared into a function.
import type { RoutePlan } from '../../analysis/http/plan.js';
import type { Removal } from '../../analysis/http/removal.js';
import { serverConnectedAt } from '../../analysis/http/server-origin.js';
import { type Factory, namesOf } from '../../analysis/http/shared-server.js';
import { bare, rootOf, variableOf } from '../../analysis/http/syntax.js';
import { isWholeStatement } from '../../analysis/http/transport-code.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { bindingOf, lookUp, referencesTo } from '../../analysis/syntax/scope.js';
import { contains, isFunction, ownNodes, statementOf, textOf } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { linesOf, movedTo, siblingsOf } from './lines.js';
import { freeName } from './names.js';

export interface Build {
  /** What a route calls, where that is a name. */
  name: string;
  isAsync: boolean;
}

/** A route that stops using the shared server, with what it loses anyway. */
export interface User {
  plan: RoutePlan;
  removal: Removal;
}

/** Writes the factory once for all the routes that share a server, and makes them call it. */
export function extractFactory(migration: Migration, factory: Factory, users: User[]): Build {
  const { binding, definition, statements, value } = factory;
  const roots = users.map(({ plan }) => rootOf(serverConnectedAt(plan.route.entry.connects[0]!)));
  for (const { plan, removal } of users) {
    for (const call of plan.factory!.closes) {
      if (isWholeStatement(call)) removal.remove(statementOf(call));
      else if (!removal.has(call)) migration.edit.replace(call, 'Promise.resolve()');
    }
  }
  const isGone = (node: Node): boolean =>
    roots.includes(node) ||
    [definition, ...statements].some((each) => contains(each, node)) ||
    users.some(({ plan, removal }) => removal.has(node) || plan.factory!.closes.some((call) => contains(call, node)));
  const isExported = statementOf(binding.identifier).type === 'ExportNamedDeclaration';
  const isStillUsed =
    isExported || definition.type === 'ExpressionStatement' || !namesOf(users[0]!.plan.route, binding).every(isGone);

  const isAsync = [value, ...statements.filter((each) => !isFunction(each))]
    .flatMap(ownNodes)
    .some(({ type }) => type === 'AwaitExpression');
  const existing = statements.length ? undefined : plainCallee(value, roots);
  if (existing && !isStillUsed) users[0]!.removal.remove(definition);
  if (existing) users[0]!.removal.keep(bare(value));
  const isShared = roots.some(({ file }) => file !== definition.file);
  const name = existing ?? nameFor(definition, roots);
  if (!existing) writeFactory(migration, factory, { name, isAsync }, { isStillUsed, isShared });
  for (const root of roots) {
    if (root.file !== definition.file) importBeside(migration, root, name, isGone);
    const isReceiver =
      root.parent.type === 'MemberExpression' &&
      root !== serverConnectedAt(users[roots.indexOf(root)]!.plan.route.entry.connects[0]!);
    migration.edit.replace(root, isAsync && isReceiver ? `(await ${name}())` : `${isAsync ? 'await ' : ''}${name}()`);
  }
  return { name, isAsync };
}

/** `createServer` in `const server = createServer()`, if the routes can call it too. */
function plainCallee(value: Node, places: Node[]): string | undefined {
  const call = bare(value);
  const callee = call.type === 'CallExpression' && !call.arguments.length ? variableOf(call.callee) : undefined;
  return callee && places.every((place) => lookUp(callee.name, place) === callee) ? callee.name : undefined;
}

function nameFor(definition: Node, places: Node[]): string {
  const candidates = ['createMcpServer', 'buildMcpServer'];
  const free = candidates.filter((name) => places.every(({ file }) => !file.identifiersNamed(name).length));
  return freeName(definition, definition.file.ast, free[0] ?? 'newMcpServer', ...free);
}

function writeFactory(
  { edit }: Migration,
  { binding, value, definition, statements }: Factory,
  { name, isAsync }: Build,
  { isStillUsed, isShared }: { isStillUsed: boolean; isShared: boolean },
): void {
  const { semicolon, indent: step } = styleOf(definition.file);
  const indent = indentOf(definition);
  const inner = indent + step;
  const taken = [value, ...statements].some((each) =>
    each.file
      .identifiersNamed('server')
      .some((use) => contains(each, use) && bindingOf(use) && use.parent.type !== 'MemberExpression'),
  );
  const local = isStillUsed && !taken && !lookUp('server', definition) ? 'server' : binding.name;
  for (const use of local === binding.name ? [] : referencesTo(binding)) {
    if (!statements.some((each) => contains(each, use))) continue;
    edit.replace(use, use.parent.type === 'Property' && use.parent.shorthand ? `${binding.name}: ${local}` : local);
  }

  const head: Part = { file: definition.file, start: definition.start, end: value.start };
  const body: Part[] = [
    `${isShared ? 'export ' : ''}${isAsync ? 'async ' : ''}function ${name}() {`,
    { parts: [`\n${indent}const ${local} = `, value, semicolon], from: indent, to: inner },
    ...statements.map((each) => movedTo(inner, [each])),
    `\n${inner}return ${local}${semicolon}\n${indent}}`,
  ];
  const instance: Part[] = isStillUsed
    ? [`\n\n${indent}`, head, `${isAsync ? 'await ' : ''}${name}()${semicolon}`]
    : [];
  // The instance is built once all that it is built from exists.
  const last = statements.findLast((each) => !isFunction(each));
  const siblings = siblingsOf(definition);
  const isUnbroken = siblings.every(
    (each) => each.start <= definition.start || each.start > (last?.start ?? 0) || statements.includes(each),
  );
  const keepsPlace = isUnbroken || !isStillUsed;
  edit.replace(definition, ...body, ...(keepsPlace ? instance : []));
  for (const statement of statements) {
    edit.replace(linesOf(statement), ...(statement === last && !keepsPlace ? instance : []));
  }
}

/** Imports the factory with the statement that imports the server, or in its place. */
function importBeside({ edit }: Migration, root: Node, name: string, isGone: (node: Node) => boolean): void {
  const binding = variableOf(root)!;
  const specifier = binding.declaration as NodeOf<'ImportSpecifier' | 'ImportDefaultSpecifier'>;
  const isDefault = specifier.type === 'ImportDefaultSpecifier';
  const statement = specifier.parent as NodeOf<'ImportDeclaration'>;
  const isUsed = !referencesTo(binding).every(isGone);
  if (!isDefault) edit.replace(specifier, ...(isUsed ? [name, ', ', specifier] : [name]));
  else if (!isUsed && statement.specifiers.length === 1) edit.replace(specifier, `{ ${name} }`);
  else
    edit.insertAfter(statement, `import { ${name} } from ${textOf(statement.source)}${styleOf(root.file).semicolon}`);
}

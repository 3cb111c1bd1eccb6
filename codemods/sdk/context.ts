// SDK 1's flat `extra` became a context with `mcpReq` and `http` groups.
import { MOVED_FIELDS } from '../../analysis/catalog/sdk-context.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { usesOfVariable } from '../../analysis/sdk/loads.js';
import { argumentsOf, isIndirectCall } from '../../analysis/syntax/arguments.js';
import type { Member, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { bindingOf, isVariable } from '../../analysis/syntax/scope.js';
import { isFunction, keyOf, methodCall, propertyOf } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { quoted } from '../edit/style.js';
import { respell } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';
import { contextPlanOf, headerReadFrom, isFlat } from './context-plan.js';
import { isPlainCall, passesSchemas, SETS_HANDLER } from './handler-patches.js';
import { keepsOldMethods } from './old-methods.js';

type Pattern = NodeOf<'ObjectPattern'>;

export function moveContexts(migration: Migration): void {
  const { facts } = migration;
  const { reads, patterns, sites } = contextPlanOf(facts);
  for (const read of reads) if (!isFlat(facts, read.file)) moveRead(migration, read);
  for (const pattern of patterns) if (!isFlat(facts, pattern.file)) movePattern(migration, pattern);
  for (const site of sites) if (isFlat(facts, site.file)) flatten(migration, site);
}

function moveRead(migration: Migration, read: Member): void {
  const { facts, edit } = migration;
  const [group, name] = MOVED_FIELDS.get(keyOf(read))!;
  const mayLackGroup = contextPlanOf(facts).faked.has(facts.project.packageOf(read.file));
  const path = `${group}${group === 'http' || mayLackGroup ? accessTo(read, group) : '.'}${name}`;
  if (read.computed) edit.replace(read, read.object, read.optional ? '?.' : '.', path);
  else respell(edit, read.property, path);

  const header = name === 'req' ? headerReadFrom(read) : undefined;
  if (!header) return;
  const whole = header.parent.type === 'ChainExpression' ? header.parent : header;
  const key = header.computed ? header.property : quoted(read.file, keyOf(header)!);
  edit.replace(header, header.object, header.optional ? '?.get(' : '.get(', key, ')');
  // `get` gives null for a header that is missing.
  if (hidesNull(whole)) return;
  const needsParentheses = /^(Binary|Logical|Unary|Member|TSAs|TSNonNull|Await)Expression$/.test(whole.parent.type);
  edit.wrap(whole, needsParentheses ? '(' : '', ` ?? undefined${needsParentheses ? ')' : ''}`);
}

function hidesNull(node: Node): boolean {
  const { parent } = node;
  if (parent.type === 'LogicalExpression') return parent.left === node && parent.operator !== '&&';
  return (parent.type === 'UnaryExpression' && parent.operator === '!') || ('test' in parent && parent.test === node);
}

/** Where a missing field used to throw, it still has to: `?.` would turn a failed check into `undefined`. */
function accessTo(read: Node, group: string): string {
  const asserted = read.parent.type === 'TSNonNullExpression';
  const outer = asserted ? read.parent : read;
  const { parent } = outer;
  const isUsed =
    (parent.type === 'MemberExpression' && parent.object === outer) ||
    (parent.type === 'CallExpression' && parent.callee === outer);
  if (asserted) return group === 'http' ? '!.' : '.';
  return isUsed && !parent.optional ? '.' : '?.';
}

function movePattern({ edit }: Migration, pattern: Pattern): void {
  const { file, properties, serial } = pattern;
  const groups: Record<'own' | 'mcpReq' | 'http', Part[][]> = { own: [], mcpReq: [], http: [] };
  for (const property of properties) {
    const moved = property.type === 'Property' && MOVED_FIELDS.get(keyOf(property));
    if (!moved) groups.own.push([property]);
    else groups[moved[0]].push(moved[1] === keyOf(property) ? [property] : [`${moved[1]}: `, property.value]);
  }
  if (groups.own.length === properties.length) return;
  const use = groups.http.length === 1 ? onlyUseOfAuthInfo(pattern) : undefined;
  if (use) {
    groups.own.push(['http']);
    groups.http = [];
    edit.replace(use, `http${accessTo(use, 'http')}authInfo`);
  }
  const list = (items: Part[][]): Part[] => items.flatMap((item, index) => (index ? [', ', ...item] : item));
  const hasDefault = pattern.parent.type === 'AssignmentPattern';
  const nested = (['mcpReq', 'http'] as const)
    .filter((group) => groups[group].length)
    .map((group): Part[] => [
      `${group}: { `,
      ...list(groups[group]),
      group === 'http' || hasDefault ? ' } = {}' : ' }',
    ]);
  const range = { file, start: properties[0]!.start, end: properties.at(-1)!.end, serial };
  edit.replace(range, ...list([...groups.own, ...nested]));
}

/** One read is plainer as `http?.authInfo` than through a nested pattern with a default. */
function onlyUseOfAuthInfo(pattern: Pattern): Node | undefined {
  const property = pattern.properties.find((each) => each.type === 'Property' && keyOf(each) === 'authInfo');
  if (property?.type !== 'Property' || property.value.type !== 'Identifier') return undefined;
  const [use, other] = usesOfVariable(property.value);
  const isNameTaken = pattern.file.identifiersNamed('http').some(isVariable);
  const isPlainRead = use?.parent.type === 'MemberExpression' && use.parent.object === use;
  const isParameter = bindingOf(property.value)?.kind === 'parameter';
  return isParameter && isPlainRead && !other && !isNameTaken ? use : undefined;
}

function handlerAt(site: Node): Node | undefined {
  if (site.type === 'AssignmentExpression') return site.right;
  if (site.type !== 'CallExpression' && site.type !== 'NewExpression') return undefined;
  return (isIndirectCall(site) ? argumentsOf(site) : site.arguments)?.at(-1);
}

function isFlattenedByRuntime(facts: Facts, site: Node): boolean {
  const isAmong = (path: RegExp): boolean => facts.sdkCalls(path).some((call) => call.site === site);
  if (methodCall(site)?.name === 'registerToolTask') return true;
  if (keepsOldMethods(facts, site.file) && isAmong(/^McpServer\(\)\./)) return true;
  return passesSchemas(facts, site.file) && isAmong(SETS_HANDLER) && !isPlainCall(facts, site);
}

function flatten({ facts, edit, imports }: Migration, site: Node): void {
  const last = handlerAt(site);
  if (!last || isFlattenedByRuntime(facts, site)) return;
  const holder = last.type === 'ObjectExpression' && (propertyOf(last, 'list') ?? propertyOf(last, 'callback'));
  const given = holder ? holder.value : last;
  // The cast may be what lets the handler fit, so it stays outermost.
  const handler =
    given.type === 'TSAsExpression' && given.typeAnnotation.type === 'TSAnyKeyword' ? given.expression : given;
  if (handler.type === 'SpreadElement') return;
  // TypeScript infers no result type that SDK 2 accepts for a handler that is `any`, as one loaded by name is.
  const isUntyped =
    site.file.isTypeScript && !isFunction(handler) && facts.valuesOf(handler).some(({ kind }) => kind === 'unknown');
  const opening = `${imports.runtime(site, 'withFlatContext')}(`;
  if (holder && holder.method) {
    const keyword = 'async' in handler && handler.async ? 'async function ' : 'function ';
    edit.replace(holder, holder.key, ': ', opening, keyword, handler, ')');
  } else
    edit.wrap(
      handler,
      holder && holder.shorthand ? `${keyOf(holder)}: ${opening}` : opening,
      isUntyped ? ') as never' : ')',
    );
}

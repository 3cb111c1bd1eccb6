// SDK 1 let a low-level handler return any object. SDK 2 wants the method's result type, in which `type: 'text'` is
// a literal, and TypeScript widens it to `string` wherever the object is made outside the handler's `return`.
import type { Facts } from '../../analysis/facts.js';
import type { Value } from '../../analysis/flow/values.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { EITHER } from '../../analysis/sdk/symbols.js';
import type { FunctionNode, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf } from '../../analysis/syntax/scope.js';
import {
  closest,
  descendants,
  isFunction,
  keyOf,
  methodCall,
  ownNodes,
  propertyOf,
  stringOf,
  textOf,
  unwrap,
} from '../../analysis/syntax/tree.js';
import { quoted } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { specMethodOf } from './handlers.js';

type Literal = NodeOf<'ObjectExpression'>;

/** The fields that lead from each method's result to an object with a fixed `type` or `role`. */
const TAGGED = /^(content|messages|tools|inputSchema|outputSchema)$/;
const TAG = /^(text|image|audio|resource|resource_link|object|user|assistant)$/;
const TOOL_KEY = /^(name|title|description|inputSchema|outputSchema|annotations|icons|_meta)$/;

export function typeResults(migration: Migration): void {
  const { facts } = migration;
  const done = new Set<Node>();
  for (const { site } of facts.sdkCalls(/^Server\(\)\.setRequestHandler$/)) {
    const [schema, handler] = site.arguments;
    const method = schema && handler && isOnSdk1(facts, site.file) ? specMethodOf(facts, schema) : undefined;
    if (!site.file.isTypeScript || !/^(tools\/|prompts\/get)/.test(method ?? '')) continue;
    const functions = facts.valuesOf(handler!).flatMap((value) => (value.kind === 'function' ? value.node : []));
    for (const body of functions) {
      if (method === 'tools/list') typeToolLists(migration, body, done);
      else keepTags(migration, body, body === unwrap(handler!), done);
    }
  }
}

function literalsIn(facts: Facts, place: Node, values: readonly Value[]): Literal[] {
  const flow = facts.flowOf(place.file);
  const seen = new Set(values);
  for (const value of seen) {
    const names =
      value.kind === 'list' ? [undefined] : [...(value.fields?.keys() ?? [])].filter((name) => TAGGED.test(name));
    if (value.kind !== 'list' && value.kind !== 'object') continue;
    for (const inner of [...names.flatMap((name) => flow.read([value], name)), ...(value.parents?.values ?? [])])
      seen.add(inner);
  }
  return [...seen].flatMap((value) =>
    value.kind === 'object' && value.node.type === 'ObjectExpression' ? value.node : [],
  );
}

/** The outermost literal that an object is part of. */
function topOf(node: Node): Node {
  const { parent } = node;
  return /^(Property|ObjectExpression|ArrayExpression|ConditionalExpression)$/.test(parent.type) ? topOf(parent) : node;
}

/** The type that a literal is declared to have, by the variable, the cast or the function that it goes to. */
function declaredTypeOf(literal: Node): Node | undefined {
  const top = topOf(literal);
  const { parent } = top;
  if (parent.type === 'TSAsExpression' || parent.type === 'TSSatisfiesExpression') return parent.typeAnnotation;
  if (parent.type === 'VariableDeclarator') return parent.id.typeAnnotation?.typeAnnotation;
  return returnerOf(top)?.returnType?.typeAnnotation;
}

function returnerOf(top: Node): FunctionNode | undefined {
  return top.parent.type === 'ReturnStatement' || isFunction(top.parent) ? closest(top, isFunction) : undefined;
}

function keepTags(migration: Migration, handler: FunctionNode, isInline: boolean, done: Set<Node>): void {
  const { facts, edit } = migration;
  const returned = facts.flowOf(handler.file).returnedBy(handler);
  for (const literal of literalsIn(facts, handler, returned).filter(({ file }) => file.isTypeScript)) {
    const tag = (propertyOf(literal, 'type') ?? propertyOf(literal, 'role'))?.value;
    if (tag?.type !== 'Literal' || !TAG.test(stringOf(tag) ?? '') || done.has(tag)) continue;
    done.add(tag);
    const declared = declaredTypeOf(literal);
    if (!declared && !(isInline && returnerOf(topOf(literal)) === handler)) edit.wrap(tag, '', ' as const');
    if (stringOf(tag) === 'text') narrowTextBlocks(migration, literal, done);
  }
}

/** A type of the project's own that says `{ type: string; text: string }` of its content. */
function narrowTextBlocks({ facts, edit }: Migration, literal: Literal, done: Set<Node>): void {
  const pkg = facts.project.packageOf(literal.file);
  if (done.has(pkg.files[0]!.ast)) return;
  done.add(pkg.files[0]!.ast);
  const files = facts.files.filter((file) => facts.project.packageOf(file) === pkg && !facts.isTest(file));
  for (const member of files.flatMap((file) => file.nodesOf('TSPropertySignature'))) {
    const type = member.typeAnnotation?.typeAnnotation;
    if (keyOf(member) !== 'type' || type?.type !== 'TSStringKeyword') continue;
    const isTextBlock = /^\{\s*type:\s*string[;,]?\s*text:\s*string[;,]?\s*\}$/.test(textOf(member.parent));
    const isCast = closest(member, (node) => node.type === 'TSAsExpression');
    if (isTextBlock && !isCast) edit.replace(type, quoted(member.file, 'text'));
  }
}

function typeToolLists(migration: Migration, handler: FunctionNode, done: Set<Node>): void {
  const { facts, edit, imports } = migration;
  const results = facts.flowOf(handler.file).returnedBy(handler);
  for (const result of results) {
    const property =
      result.kind === 'object' && result.node.type === 'ObjectExpression' && propertyOf(result.node, 'tools');
    if (!property || done.has(property)) continue;
    done.add(property);
    const values = facts.valuesOf(property.value);
    const tools = facts.flowOf(handler.file).read(
      values.filter(({ kind }) => kind === 'list'),
      undefined,
    );
    const literals = tools.flatMap((tool) =>
      tool.kind === 'object' && tool.node.type === 'ObjectExpression' ? tool.node : [],
    );
    const loose = literals.filter((each) => !isSdkTyped(facts, each) && returnerOf(topOf(each)) !== handler);
    const toolType = (place: Node): string => imports.add(place, EITHER, 'Tool', { type: true });
    const variables = loose.map(variableOf);
    if (literals.every((each) => isSdkTyped(facts, each) || isPlainTool(each)) && variables.every(Boolean)) {
      for (const [index, variable] of variables.entries()) {
        if (done.has(variable!)) continue;
        done.add(variable!);
        edit.wrap(variable!, '', `: ${toolType(variable!)}${topOf(loose[index]!) === loose[index] ? '' : '[]'}`);
      }
    } else if (property.value.type !== 'TSAsExpression' && !isAny(property.value)) {
      // Generated schemas are typed too loosely for `Tool`. SDK 1 did not check them either.
      const needsParentheses = /^(Conditional|Logical)Expression$/.test(property.value.type);
      const opening = (property.shorthand ? 'tools: ' : '') + (needsParentheses ? '(' : '');
      edit.wrap(property.value, opening, `${needsParentheses ? ')' : ''} as ${toolType(property)}[]`);
    }
  }
}

function isSdkTyped(facts: Facts, literal: Node): boolean {
  const declared = declaredTypeOf(literal);
  return (
    !!declared &&
    descendants(declared).some((node) => node.type === 'TSTypeReference' && facts.sdkValuesOf(node.typeName).length)
  );
}

/** Written out in full, with no field that a tool lacks. */
function isPlainTool(literal: Literal): boolean {
  const schema = propertyOf(literal, 'inputSchema')?.value;
  const isWrittenOut = (node: Node): boolean =>
    !/^(Identifier|SpreadElement|CallExpression|MemberExpression)$/.test(node.type) ||
    (node.parent.type === 'Property' && (node.parent.key === node || keyOf(node.parent) === 'description'));
  const hasOnlyToolKeys = literal.properties.every(
    (each) => each.type === 'Property' && TOOL_KEY.test(keyOf(each) ?? ''),
  );
  return hasOnlyToolKeys && schema?.type === 'ObjectExpression' && descendants(schema).every(isWrittenOut);
}

/** The variable with no declared type that is set to this tool, or to a list of such. */
function variableOf(tool: Literal): Node | undefined {
  const holder = tool.parent.type === 'ArrayExpression' ? tool.parent : tool;
  const { parent } = holder;
  const isBare = parent.type === 'VariableDeclarator' && parent.id.type === 'Identifier' && !parent.id.typeAnnotation;
  return isBare && parent.file.isTypeScript ? parent.id : undefined;
}

/** Whether a list is made from `any` in plain sight, so that it fits as it is. */
function isAny(list: Node): boolean {
  const callback = methodCall(definitionOf(list))?.call.arguments[0];
  const returns =
    callback && isFunction(callback) ? ownNodes(callback).filter((node) => node.type === 'ReturnStatement') : [];
  return (
    returns.length > 0 &&
    returns.every(
      ({ argument }) =>
        argument?.type === 'Identifier' && /:\s*any$/.test(textOf(bindingOf(argument)?.identifier ?? argument)),
    )
  );
}

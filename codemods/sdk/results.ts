// SDK 1 let a low-level handler return any object, and SDK 2 wants the method's result type. Without the project's
// types, only a result that is written out or declared as one of the SDK's is known to fit.
import type { Facts } from '../../analysis/flow/facts.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { EITHER } from '../../analysis/catalog/sdk-exports.js';
import type { FunctionNode, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { bindingOf } from '../../analysis/syntax/scope.js';
import { descendants, isFunction, keyOf, ownNodes, propertyOf, textOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { specMethodOf } from './handlers.js';
import { isChecked } from './open-results.js';

const EXACT_TYPE =
  /^(?!(Server|Client|Compatibility\w+|Paginated)?Result$)(\w+Result|Tool|Prompt|Resource|Root|\w+Content|ContentBlock|PromptMessage)$/;
const TOOL_KEY = /^(name|title|description|inputSchema|outputSchema|annotations|icons|_meta)$/;
/** Fields that take anything, or whose values projects do not type loosely. */
const FREE_FIELD = /^(name|title|description|uri|uriTemplate|mimeType|model|isError|nextCursor|structuredContent)$/;
const GIVES_TEXT = /^(JSON\.stringify|String)$|\.(join|toString|trim|toFixed)$/;

const REQUIRED_FIELD: Record<string, string> = {
  'tools/call': 'content',
  'tools/list': 'tools',
  'prompts/get': 'messages',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/read': 'contents',
  'resources/templates/list': 'resourceTemplates',
  'completion/complete': 'completion',
  'roots/list': 'roots',
  'elicitation/create': 'action',
  'sampling/createMessage': 'model',
};
const TYPE = { type: true };

/** What has to be declared for a result to fit. */
interface Needs {
  toolTables: Set<Node>;
  hasInlineTools: boolean;
}

export function typeResults(migration: Migration): void {
  const { facts, edit, imports } = migration;
  const tables = new Set<Node>();
  for (const { site } of facts.sdkCalls(/^(Server|Client)\(\)\.setRequestHandler$/)) {
    const [schema, handler] = site.arguments;
    const method = schema && site.file.isTypeScript && isOnSdk1(facts, site.file) && specMethodOf(facts, schema);
    if (!method || !handler || !isChecked(facts.project, site.file)) continue;
    const needs: Needs = { toolTables: new Set(), hasInlineTools: false };
    const fits = isFunction(handler) ? returnsFit(facts, handler, method, needs) : isDeclaredToFit(facts, handler);
    if (fits) for (const table of needs.toolTables) tables.add(table);
    if (fits && !needs.hasInlineTools) continue;
    const offset = returnTypeOffset(handler);
    if (offset === undefined) {
      edit.wrap(handler, `${imports.runtime(site, 'withLooseResult')}(`, ')');
      continue;
    }
    // Left to infer, TypeScript gives each tool the other tools' fields as `undefined`, which is no JSON value.
    const type = fits ? imports.add(handler, EITHER, 'ListToolsResult', TYPE) : imports.runtime(site, 'Loose', TYPE);
    edit.insert(site.file, offset, 'async' in handler && handler.async ? `: Promise<${type}>` : `: ${type}`);
  }
  for (const table of tables) edit.wrap(table, '', `: ${imports.add(table, EITHER, 'Tool', TYPE)}[]`);
}

function returnsFit(facts: Facts, handler: FunctionNode, method: string, needs: Needs): boolean {
  if (handler.returnType) return isExact(facts, handler.returnType);
  const returns = ownNodes(handler).flatMap((node) => (node.type === 'ReturnStatement' && node.argument) || []);
  const results = handler.body?.type === 'BlockStatement' ? returns : [handler.body!];
  const required = REQUIRED_FIELD[method];
  const lacksField = (node: Node): boolean =>
    !!required && node.type === 'ObjectExpression' && !propertyOf(node, required);
  return results.every((result) => !lacksField(result) && fits(facts, result, needs));
}

function isExact(facts: Facts, type: Node | null | undefined): boolean {
  if (!type) return false;
  if (/^:?\s*(Promise<)?(any|string)>?$/.test(textOf(type))) return true;
  const names = descendants(type).flatMap((node) => (node.type === 'TSTypeReference' ? node.typeName : []));
  const inner = names.filter((name) => !/^(Promise|Array)$/.test(textOf(name)));
  return inner.length === 1 && !/[{|]/.test(textOf(type)) && facts.sdkValuesOf(inner[0]!, EXACT_TYPE).length > 0;
}

function isDeclaredToFit(facts: Facts, callee: Node): boolean {
  const values = facts.valuesOf(callee);
  return (
    values.length > 0 && values.every((value) => value.kind === 'function' && isExact(facts, value.node.returnType))
  );
}

function fits(facts: Facts, node: Node, needs: Needs): boolean {
  switch (node.type) {
    case 'Literal':
    case 'TemplateLiteral':
    case 'BinaryExpression':
    case 'UnaryExpression':
      return true;
    case 'AwaitExpression':
      return fits(facts, node.argument, needs);
    case 'ConditionalExpression':
      return fits(facts, node.consequent, needs) && fits(facts, node.alternate, needs);
    case 'TSAsExpression':
      return textOf(node.typeAnnotation) === 'const'
        ? fits(facts, node.expression, needs)
        : isExact(facts, node.typeAnnotation);
    case 'ArrayExpression':
      return node.elements.every((each) => each && fits(facts, each, needs));
    case 'ObjectExpression':
      needs.hasInlineTools ||= !!propertyOf(node, 'inputSchema');
      return node.properties.every((each) => {
        return each.type === 'Property' && (FREE_FIELD.test(keyOf(each) ?? '') || fits(facts, each.value, needs));
      });
    case 'CallExpression':
      return GIVES_TEXT.test(textOf(node.callee)) || isDeclaredToFit(facts, node.callee);
    case 'Identifier':
      return variableFits(facts, node, needs);
    default:
      return false;
  }
}

function variableFits(facts: Facts, variable: NodeOf<'Identifier'>, needs: Needs): boolean {
  const [only, ...others] = facts.valuesOf(variable);
  const table = only?.kind === 'list' && !others.length && only.node.type === 'ArrayExpression' ? only.node : undefined;
  const binding = bindingOf(variable);
  const declarator = binding?.kind === 'import' ? table?.parent : binding?.declaration;
  if (declarator?.type !== 'VariableDeclarator') return isExact(facts, binding?.identifier.typeAnnotation);
  if (declarator.id.type !== 'Identifier') return false;
  if (declarator.id.typeAnnotation) return isExact(facts, declarator.id.typeAnnotation);
  const { init } = declarator;
  if (!init || init.type === 'ObjectExpression' || init.type === 'ConditionalExpression') return false;
  if (init.type !== 'ArrayExpression') return init.type !== 'Literal' && fits(facts, init, needs);

  const isTool = (each: Node | null): boolean => {
    if (each?.type !== 'ObjectExpression' || !propertyOf(each, 'inputSchema')) return false;
    return each.properties.every((property) => property.type === 'Property' && TOOL_KEY.test(keyOf(property) ?? ''));
  };
  if (!init.elements.length || !init.elements.every(isTool) || !fits(facts, init, { ...needs })) return false;
  needs.toolTables.add(declarator.id);
  return declarator.file.isTypeScript;
}

/** Where a handler can declare its result. A formatter leaves its body alone then, and would indent it in a wrapper. */
function returnTypeOffset(handler: Node): number | undefined {
  if (!isFunction(handler) || handler.returnType || !handler.body) return undefined;
  const { file, body, start } = handler;
  const end = handler.type === 'ArrowFunctionExpression' ? file.text.lastIndexOf('=>', body.start) : body.start;
  const head = file.text.slice(start, end).trimEnd();
  return head.endsWith(')') ? start + head.length : undefined;
}

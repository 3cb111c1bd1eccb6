// Values that SDK 1's types took and SDK 2's refuse, although both treat them alike at run time.
import type { Facts } from '../../analysis/flow/facts.js';
import { routeHandlersOf } from '../../analysis/sdk/frameworks/route-handlers.js';
import { oldRegistrationsOf } from '../../analysis/sdk/registrations.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { runsSdkBelow } from '../../analysis/sdk/zod.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf } from '../../analysis/syntax/scope.js';
import { descendants, isFunction, keyOf, ownNodes, propertyOf, textOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';

const LABELS = 'name|title|description|icons|_meta';
const fields = (names: string): RegExp => new RegExp(`^(${names})$`);

/** The fields of each type. Before SDK 1.23 it took any other too. */
const FIELDS: Record<string, RegExp> = {
  Tool: fields(`${LABELS}|inputSchema|outputSchema|annotations|execution`),
  Prompt: fields(`${LABELS}|arguments`),
  Resource: fields(`${LABELS}|uri|mimeType|size|annotations`),
  ResourceTemplate: fields(`${LABELS}|uriTemplate|mimeType|annotations`),
  TextContent: fields('type|text|annotations|_meta'),
  ToolAnnotations: fields(String.raw`title|(readOnly|destructive|idempotent|openWorld)Hint`),
};
/** The last two are removed by another rewrite. */
const INFO_FIELDS = fields(`${LABELS}|version|websiteUrl|capabilities|instructions`);
const RESOURCE_METADATA = fields('title|description|icons|_meta|mimeType|size|annotations');
const CAPABILITIES = fields('experimental|extensions|logging|completions|prompts|resources|tools|tasks');
const CAPABILITY_FIELDS: Record<string, RegExp> = {
  tools: fields('listChanged'),
  prompts: fields('listChanged'),
  resources: fields('listChanged|subscribe'),
};

export function loosenValues({ facts, edit, imports }: Migration): void {
  const { project } = facts;
  const isTyped = ({ file }: { file: SourceFile }): boolean => file.isTypeScript && isOnSdk1(facts, file);
  const wasOpen = ({ file }: Node): boolean => runsSdkBelow(project, project.packageOf(file), 23);
  const declared = facts.files.filter((file) => isTyped({ file })).flatMap((file) => declaredValues(facts, file));
  const withExtras = [
    ...declared.filter(({ node, type }) => hasOtherFields(node, FIELDS[type]!)).map(({ node }) => node),
    ...argumentsWithExtras(facts),
  ];
  const loose = new Set([
    ...withExtras.filter(isTyped).filter(wasOpen),
    ...declared.flatMap(({ node, type }) => (type === 'Tool' ? unsureProperties(node) : [])),
  ]);
  for (const node of loose) {
    const key = node.parent.type === 'Property' && node.parent.shorthand ? `${textOf(node)}: ` : '';
    const isOperation = /^(Conditional|Logical)Expression$/.test(node.type);
    const type = imports.runtime(node, 'Loose', { type: true });
    edit.wrap(node, key + (isOperation ? '(' : ''), `${isOperation ? ')' : ''} as ${type}`);
  }
}

/** The object literals that a variable, a field or a function's result declares to be of one of the SDK's types. */
function declaredValues(facts: Facts, file: SourceFile): { node: Node; type: string }[] {
  const literalsIn = (node: Node | null | undefined): Node[] => {
    if (node?.type === 'ArrayExpression') return node.elements.flatMap(literalsIn);
    return node?.type === 'ObjectExpression' ? [node] : [];
  };
  return file.nodesOf('TSTypeAnnotation').flatMap((annotation) => {
    const name = /^:\s*(?:(?:Promise|Array|ReadonlyArray)<|readonly )*(\w+)(?:\[\])?>*$/.exec(textOf(annotation))?.[1];
    const identifier = name && descendants(annotation).find((each) => each.type === 'Identifier' && each.name === name);
    const type = identifier && facts.sdkValuesOf(identifier)[0]?.path;
    if (!type || !Object.hasOwn(FIELDS, type)) return [];
    return valuesDeclaredBy(annotation.parent)
      .flatMap(literalsIn)
      .map((node) => ({ node, type }));
  });
}

function valuesDeclaredBy(owner: Node): (Node | null | undefined)[] {
  if (owner.type === 'PropertyDefinition') return [owner.value];
  if (!isFunction(owner)) return owner.parent.type === 'VariableDeclarator' ? [owner.parent.init] : [];
  return [owner.body, ...ownNodes(owner).map((node) => (node.type === 'ReturnStatement' ? node.argument : null))];
}

function hasOtherFields(node: Node | undefined, known: RegExp): node is Node {
  const properties = node?.type === 'ObjectExpression' ? node.properties : [];
  return properties.some((each) => each.type === 'Property' && !known.test(keyOf(each) ?? ''));
}

function argumentsWithExtras(facts: Facts): Node[] {
  // mcp-handler takes the server's options in the same place.
  const constructed = [...facts.sdkCalls(/^(McpServer|Server)$/), ...routeHandlersOf(facts)].flatMap(({ site }) => {
    const [info, options] = site.arguments;
    const capabilities = valueAt(options, 'capabilities');
    const parts = Object.entries(CAPABILITY_FIELDS).flatMap(([name, known]) => {
      const part = valueAt(capabilities, name);
      return part && (part.type !== 'ObjectExpression' || hasOtherFields(part, known)) ? part : [];
    });
    return [
      ...(hasOtherFields(info, INFO_FIELDS) ? [info] : []),
      ...(hasOtherFields(capabilities, CAPABILITIES) ? [capabilities] : parts),
    ];
  });
  const registered = oldRegistrationsOf(facts).calls.flatMap(({ call, kind, keys }) => {
    const last = call.arguments.at(-2);
    const isAnnotations = kind === 'tool' && keys[call.arguments.length - 3] === 'annotations';
    const known = kind === 'resource' ? RESOURCE_METADATA : isAnnotations && FIELDS['ToolAnnotations'];
    return known && hasOtherFields(last, known) ? last : [];
  });
  const configured = facts.sdkCalls(/^McpServer\(\)\.register(Resource|Tool)$/).flatMap(({ site, callee }) => {
    const config = site.arguments.at(-2);
    const isTool = callee.path.endsWith('Tool');
    const value = isTool ? valueAt(config, 'annotations') : config;
    return hasOtherFields(value, isTool ? FIELDS['ToolAnnotations']! : RESOURCE_METADATA) ? value : [];
  });
  return [...constructed, ...registered, ...configured];
}

function valueAt(object: Node | undefined, name: string): Node | undefined {
  return object?.type === 'ObjectExpression' ? propertyOf(object, name)?.value : undefined;
}

/** SDK 2 wants the `properties` of a tool's schema to have the type of JSON. */
function unsureProperties(tool: Node): Node[] {
  const properties = valueAt(valueAt(tool, 'inputSchema'), 'properties');
  return properties && mayNotBeJson(properties) ? [properties] : [];
}

/** An interface, `unknown`, a read-only list and `undefined` are not JSON to TypeScript. */
function mayNotBeJson(node: Node | null, isConstant: boolean = false, depth: number = 0): boolean {
  const inner = (each: Node | null): boolean => depth < 20 && mayNotBeJson(each, isConstant, depth + 1);
  switch (node?.type) {
    case 'ObjectExpression':
      return node.properties.some((each) => inner(each.type === 'Property' ? each.value : each.argument));
    case 'ArrayExpression':
      return isConstant || node.elements.some(inner);
    case 'TSAsExpression':
      return textOf(node.typeAnnotation) === 'const' ? false : !isJsonType(node.typeAnnotation);
    case 'Identifier': {
      const binding = bindingOf(node);
      const annotation = binding?.identifier.typeAnnotation?.typeAnnotation;
      if (annotation || !binding) return annotation ? !isJsonType(annotation) : node.name === 'undefined';
      const init = binding.declaration.type === 'VariableDeclarator' ? binding.declaration.init : null;
      if (init?.type !== 'TSAsExpression' || textOf(init.typeAnnotation) !== 'const') return inner(init);
      return depth < 20 && mayNotBeJson(init.expression, true, depth + 1);
    }
    default:
      return false;
  }
}

function isJsonType(type: Node): boolean {
  return /^(any|string|number|boolean|Record<string, (any|string)>)(\[\])?$/.test(textOf(type));
}

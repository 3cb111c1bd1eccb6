// A fake `setRequestHandler` used to dig the method's name out of a schema. It now gets that name itself.
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../../analysis/syntax/scope.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { isFunction, keyOf, methodCall, textOf, withWrappers } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { passesSchemas } from './handler-patches.js';

const SETTER = /\bset(Request|Notification)Handler\b/;
const MAKES_STUB = /^(fn|callsFake|mockImplementation(Once)?)$/;
/** The ways from a schema to its method: in zod 3, in zod 4, and in a test's mock of it. */
const TO_METHOD =
  /^(\.(_?def|_zod|shape|properties)(\(\))?)*\.method(\.(_?def|_zod))*(\.(value|const)|\.values\[0\])?$/;

export function readMethodsDirectly({ facts, edit }: Migration, file: SourceFile): void {
  if (!SETTER.test(file.text) || passesSchemas(facts, file)) return;
  const functions = [...file.nodesOf('ArrowFunctionExpression'), ...file.nodesOf('FunctionExpression')];
  for (const schema of functions.flatMap(schemasGivenTo)) {
    const read = readOfMethod(schema);
    // A parameter may be declared as the schema that it was.
    if (read) edit.replace(read, ...(file.isTypeScript ? ['String(', schema, ')'] : [schema]));
  }
}

/** The expressions for the first argument of a setter, in its fake or in a callback that looks through its calls. */
function schemasGivenTo(fn: Node): Node[] {
  const [first] = isFunction(fn) ? fn.params : [];
  if (!first) return [];
  if (isFakeSetter(fn)) return usesOf(first);
  const list = fn.parent.type === 'CallExpression' ? methodCall(fn.parent)?.object : undefined;
  const source = list ? textOf(definitionOf(list)) : '';
  if (!SETTER.test(source) || !/\.mock\s*\.calls\b/.test(source)) return [];
  if (first.type === 'ArrayPattern') return usesOf(first.elements[0]);
  return usesOf(first)
    .map((call) => withWrappers(call).parent)
    .filter((node) => node.type === 'MemberExpression' && node.computed && textOf(node.property) === '0');
}

function isFakeSetter(node: Node): boolean {
  const { parent } = withWrappers(node);
  if (parent.type === 'Property' || parent.type === 'MethodDefinition' || parent.type === 'PropertyDefinition') {
    const isOverride =
      parent.parent.type === 'ClassBody' && 'superClass' in parent.parent.parent && parent.parent.parent.superClass;
    return !isOverride && SETTER.test(keyOf(parent) ?? '');
  }
  const stub = parent.type === 'CallExpression' ? methodCall(parent) : undefined;
  return !!stub && MAKES_STUB.test(stub.name) && (SETTER.test(textOf(stub.object)) || isFakeSetter(parent));
}

function usesOf(parameter: Node | null | undefined): Node[] {
  const binding = parameter?.type === 'Identifier' ? bindingOf(parameter) : undefined;
  return binding ? referencesTo(binding) : [];
}

/** The longest chain of members on `schema` that leads to its method. */
function readOfMethod(schema: Node): Node | undefined {
  let found: Node | undefined;
  let path = '';
  for (let node = withWrappers(schema); ; node = withWrappers(node.parent)) {
    const { parent } = node;
    if (parent.type === 'MemberExpression' && parent.object === node) {
      path += textOf(parent.property) === '0' ? '[0]' : `.${keyOf(parent)}`;
    } else if (parent.type === 'CallExpression' && parent.callee === node) path += '()';
    else return found;
    if (TO_METHOD.test(path)) found = parent;
  }
}

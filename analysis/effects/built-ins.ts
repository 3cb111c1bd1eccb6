// Whether a method is one of the language's own, where the flow alone cannot say what its receiver is.
import { BUILT_IN_TYPES, READING_METHODS, UNAMBIGUOUS_METHODS, UNAMBIGUOUS_WITH } from '../catalog/language.js';
import type { Facts } from '../flow/facts.js';
import type { Call, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf } from '../syntax/scope.js';
import { closest, isClass, isFunction, keyOf, methodCall, stringOf, textOf, unwrap } from '../syntax/tree.js';

const PRIMITIVE_TYPE = /^TS((String|Number|Boolean|BigInt|Undefined|Null)Keyword|(Template)?LiteralType)$/;
const COLLECTION_TYPE = /^TS(Array|Tuple)Type$/;
/** These give an item, which may be anything. */
const GIVES_ITEM = /^(at|get|find|findLast|reduce|reduceRight|json|valueOf)$/;
const GIVES_TEXT = /^(replace(All)?|trim\w*|slice|substring|to(Lower|Upper)Case|normalize|pad(Start|End))$/;
const DEEPEST_TYPE = 6;

/** Whether a call is of a built-in method that changes nothing, by its name and arguments or by its receiver's type. */
export function isReadingMethod(facts: Facts, call: Node): boolean {
  const method = methodCall(call);
  if (!method || !READING_METHODS.has(method.name)) return false;
  return hasUnambiguousForm(method.call, method.name) || isBuiltInValue(facts, method.object);
}

function hasUnambiguousForm({ arguments: [given] }: Call, name: string): boolean {
  if (UNAMBIGUOUS_METHODS.has(name)) return true;
  if (!given) return UNAMBIGUOUS_WITH.nothing.has(name);
  const first = definitionOf(given);
  if (first.type === 'Literal' && first.value instanceof RegExp) return UNAMBIGUOUS_WITH.pattern.has(name);
  const declared = first.type === 'Identifier' ? bindingOf(first)?.declaration : undefined;
  if (isFunction(first) || declared?.type === 'FunctionDeclaration' || textOf(first) === 'Boolean')
    return UNAMBIGUOUS_WITH.function.has(name);
  // A room or a document has a name with letters in it.
  return UNAMBIGUOUS_WITH.separator.has(name) && /^\W*$/.test(stringOf(first) ?? 'no text');
}

/** A helper's parameter has the values of all its callers, but its type may say that they are all text. */
export function isDeclaredPrimitive(facts: Facts, expression: Node): boolean {
  const method = methodCall(definitionOf(expression));
  if (method && GIVES_TEXT.test(method.name)) return isDeclaredPrimitive(facts, method.object);
  const types = typesOf(facts, expression, 0);
  return types.length > 0 && types.every(({ type }) => PRIMITIVE_TYPE.test(type));
}

function isBuiltInValue(facts: Facts, expression: Node): boolean {
  const node = definitionOf(expression);
  if (/^(Literal|TemplateLiteral|ArrayExpression|BinaryExpression)$/.test(node.type)) return true;
  if (node.type === 'LogicalExpression') return isBuiltInValue(facts, node.left) && isBuiltInValue(facts, node.right);
  const method = methodCall(node);
  if (method && !GIVES_ITEM.test(method.name) && !facts.flow.edgesFrom(node).some(({ how }) => how === 'call')) {
    if (isReadingMethod(facts, node)) return true;
  }
  const types = typesOf(facts, expression, 0);
  return types.length > 0 && types.every(isBuiltInType);
}

function isBuiltInType(type: Node): boolean {
  if (type.type !== 'TSTypeReference') return PRIMITIVE_TYPE.test(type.type) || COLLECTION_TYPE.test(type.type);
  const { typeName } = type;
  return typeName.type === 'Identifier' && BUILT_IN_TYPES.has(typeName.name) && !bindingOf(typeName);
}

/** The members of the union that an expression is declared as. There are none where nothing says. */
function typesOf(facts: Facts, expression: Node, depth: number): Node[] {
  if (depth > DEEPEST_TYPE) return [];
  if (expression.type === 'TSAsExpression') return expand(facts, expression.typeAnnotation, depth);
  const node = unwrap(expression);
  if (node.type === 'MemberExpression') return typesOfMember(facts, node.object, keyOf(node), depth);
  const binding = node.type === 'Identifier' ? bindingOf(node) : undefined;
  if (!binding) return [];
  const { identifier, declaration, kind } = binding;
  if (identifier.typeAnnotation) return expand(facts, identifier.typeAnnotation.typeAnnotation, depth);
  const { parent } = identifier.parent.type === 'AssignmentPattern' ? identifier.parent : identifier;
  if (parent.type === 'Property' && parent.parent.type === 'ObjectPattern' && parent.parent.typeAnnotation) {
    return memberTypes(facts, expand(facts, parent.parent.typeAnnotation.typeAnnotation, depth), keyOf(parent), depth);
  }
  const isCopy = kind === 'const' && declaration.type === 'VariableDeclarator' && declaration.id === identifier;
  return isCopy && declaration.init ? typesOf(facts, declaration.init, depth + 1) : [];
}

function typesOfMember(facts: Facts, object: Node, name: string | undefined, depth: number): Node[] {
  const owner = unwrap(object).type === 'ThisExpression' ? closest(object, isClass) : undefined;
  return memberTypes(facts, owner ? [owner] : typesOf(facts, object, depth + 1), name, depth);
}

function memberTypes(facts: Facts, owners: Node[], name: string | undefined, depth: number): Node[] {
  const types = owners
    .filter(({ type }) => !PRIMITIVE_TYPE.test(type))
    .map((owner) => {
      const isNamed = owner.type === 'TSInterfaceDeclaration' || isClass(owner);
      const members: Node[] = isNamed ? owner.body.body : owner.type === 'TSTypeLiteral' ? owner.members : [];
      const member = members.find(
        (each) => name !== undefined && 'key' in each && 'computed' in each && keyOf(each) === name,
      );
      const isField = member?.type === 'TSPropertySignature' || member?.type === 'PropertyDefinition';
      return isField && member.typeAnnotation ? expand(facts, member.typeAnnotation.typeAnnotation, depth + 1) : [];
    });
  return types.every((each) => each.length) ? types.flat() : [];
}

/** Takes unions apart, and follows names to what the project declares. */
function expand(facts: Facts, type: Node, depth: number): Node[] {
  if (depth > DEEPEST_TYPE) return [type];
  if (type.type === 'TSUnionType') return type.types.flatMap((each) => expand(facts, each, depth + 1));
  if (type.type === 'TSTypeOperator' && type.operator === 'readonly') return [type.typeAnnotation!];
  const [named] = type.type === 'TSTypeReference' ? facts.valuesOf(type.typeName) : [];
  if (named?.kind !== 'type' && named?.kind !== 'class') return [type];
  const { node } = named;
  return node.type === 'TSTypeAliasDeclaration' ? expand(facts, node.typeAnnotation, depth + 1) : [node];
}

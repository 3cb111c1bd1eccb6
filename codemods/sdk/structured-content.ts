// A result's `structuredContent` was an object in SDK 1's types, and is `unknown` in SDK 2's.
import type { Facts } from '../../analysis/flow/facts.js';
import { usesOfVariable } from '../../analysis/sdk/loads.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf } from '../../analysis/syntax/scope.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { isFunction, isWritten, keyOf, methodCall, stringOf, textOf } from '../../analysis/syntax/tree.js';
import type { Codemod } from '../migration.js';

const GIVES_RESULT = /^(callTool|request|callServerTool)$/;

export const typeStructuredContent: Codemod = ({ facts, edit }) => {
  const files = facts.files.filter(
    (file) => file.isTypeScript && file.text.includes('structuredContent') && isOnSdk1(facts, file),
  );
  for (const reads of files.map((file) => readsIn(facts, file))) {
    for (const read of reads) {
      const whole = /^(TSNonNull|Chain)Expression$/.test(read.parent.type) ? read.parent : read;
      if (!needsType(whole)) continue;
      const { parent } = whole;
      // A cast undoes what an earlier test has shown.
      const wasTested = reads.some((other) => other.start < read.start && isTested(other) && isSameRead(other, read));
      const isThere =
        parent.type === 'MemberExpression' ? !parent.optional : wasTested || whole.type === 'TSNonNullExpression';
      const isOperand = /^(Member|Logical)Expression$/.test(parent.type);
      const type = ` as Record<string, unknown>${isThere ? '' : ' | undefined'}`;
      edit.replace(whole, isOperand ? '(' : '', read, type, isOperand ? ')' : '');
    }
  }
};

/** `result.structuredContent`, and the uses of a variable that a pattern took it into. */
function readsIn(facts: Facts, file: SourceFile): Node[] {
  const members = file
    .nodesOf('MemberExpression')
    .filter((read) => keyOf(read) === 'structuredContent' && isResult(facts, read.object));
  const taken = file.nodesOf('Property').flatMap((property) => {
    const { parent, value } = property;
    const isTaken = parent.type === 'ObjectPattern' && keyOf(property) === 'structuredContent';
    return isTaken && value.type === 'Identifier' && receivesResult(facts, parent) ? usesOfVariable(value) : [];
  });
  return [...members, ...taken];
}

function needsType(read: Node): boolean {
  const { parent } = read;
  if (isWritten(read) || isTested(read)) return false;
  if (parent.type === 'MemberExpression') return parent.object === read;
  if (parent.type === 'LogicalExpression') return parent.operator !== '&&' && !/^TS/.test(parent.parent.type);
  if (parent.type === 'CallExpression') return !/^(console\.|JSON\.|expect\b)/.test(textOf(parent.callee));
  return /^(VariableDeclarator|ReturnStatement|AssignmentExpression|SpreadElement)$/.test(parent.type);
}

function isTested(read: Node): boolean {
  const whole = read.parent.type === 'ChainExpression' ? read.parent : read;
  const { parent } = whole;
  if (parent.type === 'LogicalExpression') return parent.operator === '&&' || isTested(parent);
  return /^(Unary|Binary)Expression$/.test(parent.type) || ('test' in parent && parent.test === whole);
}

function isSameRead(first: Node, second: Node): boolean {
  return textOf(first).replaceAll('?.', '.') === textOf(second).replaceAll('?.', '.');
}

/** A value of the project's own making has the type that the project gave it. */
function isResult(facts: Facts, node: Node): boolean {
  if (node.type === 'TSAsExpression') return isResultType(facts, node.typeAnnotation);
  if (node.type === 'AwaitExpression') return givesResult(node.argument);
  const declared = node.type === 'Identifier' ? bindingOf(node)?.identifier : undefined;
  return declared !== undefined && receivesResult(facts, declared);
}

function givesResult(call: Node): boolean {
  return GIVES_RESULT.test(methodCall(call.type === 'ChainExpression' ? call.expression : call)?.name ?? '');
}

/** For a declared name or a pattern. */
function receivesResult(facts: Facts, target: Node): boolean {
  const { parent } = target;
  const annotation = 'typeAnnotation' in target && target.typeAnnotation;
  if (annotation && annotation.type === 'TSTypeAnnotation') return isResultType(facts, annotation.typeAnnotation);
  if (parent.type === 'VariableDeclarator')
    return !!parent.init && parent.init.type !== 'Identifier' && isResult(facts, parent.init);
  if (isFunction(parent)) return parent.params[0] === target && isGivenResult(parent);
  // React's `const [result] = useState<CallToolResult>()`.
  const init = parent.type === 'ArrayPattern' && parent.parent.type === 'VariableDeclarator' && parent.parent.init;
  const [type] = (init && init.type === 'CallExpression' && init.typeArguments?.params) || [];
  return type !== undefined && isResultType(facts, type);
}

/** A callback of a call's promise, or of an MCP App's view. */
function isGivenResult({ parent }: Node): boolean {
  if (parent.type === 'AssignmentExpression')
    return parent.left.type === 'MemberExpression' && keyOf(parent.left) === 'ontoolresult';
  const method = methodCall(parent);
  if (method?.name === 'then') return givesResult(method.object);
  return method?.name === 'addEventListener' && stringOf(method.call.arguments[0]) === 'toolresult';
}

function isResultType(facts: Facts, type: Node): boolean {
  if (type.type === 'TSUnionType') return type.types.some((each) => isResultType(facts, each));
  return type.type === 'TSTypeReference' && facts.sdkValuesOf(type.typeName, /^CallToolResult$/).length > 0;
}

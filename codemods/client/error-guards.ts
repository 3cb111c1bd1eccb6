// Lets SDK 2's timeouts and closed connections through the class tests and types that SDK 1's passed.
import { type Check, errorOf } from '../../analysis/error-codes/checks.js';
import { type ClassTest, classTestsOf, classTestsOver, isSameError } from '../../analysis/error-codes/class-tests.js';
import { errorGuardsOf, localChecksOf } from '../../analysis/error-codes/guards.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { EITHER } from '../../analysis/catalog/sdk-exports.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf } from '../../analysis/syntax/scope.js';
import { bodyOf, descendants, statementOf, textOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Codemod, Migration } from '../migration.js';
import { joined, withParentheses } from './parentheses.js';

const NOW_SDK_ERRORS =
  'Timeouts and closed connections no longer pass this test. They are SdkError now, and their code is a string.';

export const errorGuards: Codemod = (migration) => {
  const { facts, edit, notes } = migration;
  for (const test of classTestsOf(facts)) {
    const guard = errorGuardsOf(facts).get(test.name);
    if (guard === 'numeric') notes.push({ node: test.site, message: NOW_SDK_ERRORS });
    else if (guard === 'mixed' && test.site.type !== 'CallExpression') acceptBothClasses(migration, test);
    else if (guard) edit.replace(test.name, migration.imports.add(test.name, EITHER, 'SdkError'));
  }
  const checks = [...localChecksOf(facts).keys()].filter(({ site }) => site.file.isTypeScript);
  for (const node of new Set(checks.flatMap((check) => tooNarrowIn(facts, check)))) {
    if (node.type === 'TSNumberKeyword') {
      edit.replace(node, node.parent.type === 'TSArrayType' ? '(number | string)' : 'number | string');
    } else if (node.parent.type === 'SwitchStatement') edit.wrap(node, '', ' as number | string');
    else edit.wrap(node, '(', ' as number | string)');
  }
};

function acceptBothClasses(migration: Migration, { site, name, error, path }: ClassTest): void {
  const { edit } = migration;
  if (path === 'McpError') edit.replace(name, migration.imports.add(name, EITHER, 'ProtocolError'));
  const local = migration.imports.add(name, EITHER, 'SdkError');
  if (site.type === 'TSAsExpression') return edit.wrap(name, '', ` | ${local}`);
  const isLocal = [...withParentheses(error), ` instanceof ${local}`];
  if (isFollowedByCode(site)) return edit.replace(site, ...joined(site, [site], '||', isLocal));
  // SdkError also stands for what SDK 1 threw as a plain Error or a StreamableHTTPError.
  const codes = migration.imports.add(name, EITHER, 'SdkErrorCode');
  const wasMcpError = [
    ` && [${codes}.RequestTimeout, ${codes}.ConnectionClosed].includes(`,
    ...withParentheses(error),
    '.code)',
  ];
  edit.replace(site, ...joined(site, [site], '||', ['(', ...isLocal, ...wasMcpError, ')']));
}

/** As in `error instanceof McpError && error.code === -32001`, where the code narrows the class by itself. */
function isFollowedByCode(test: Node): boolean {
  const { parent } = test;
  const picksCode = (node: Node): boolean => {
    if (node.type === 'LogicalExpression') return [node.left, node.right].every(picksCode);
    return node.type === 'BinaryExpression' && node.operator.startsWith('==') && /\.code\b/.test(textOf(node));
  };
  return parent.type === 'LogicalExpression' && parent.operator === '&&' && picksCode(parent.right);
}

/** What keeps a check from comparing with a string: a `number` in a type, or else the code that it reads. */
function tooNarrowIn(facts: Facts, check: Check): Node[] {
  const numbersIn = (node: Node): Node[] => descendants(node).filter(({ type }) => type === 'TSNumberKeyword');
  if (check.form === 'assertion') return [];
  if (check.form === 'list') return numbersIn(statementOf(check.code));
  const error = errorOf(check);
  const tests = error ? classTestsOver(facts, error) : [];
  if (tests.some(({ name, path }) => path === 'SdkError' || errorGuardsOf(facts).has(name))) return [];
  if (!error || definitionOf(check.subject).type === 'CallExpression') return [check.subject];
  const type = declaredTypeOf(error);
  if (type?.type === 'TSAnyKeyword') return [];
  if (!type || type.type === 'TSUnknownKeyword') return mayBeNarrowed(error) ? [check.subject] : [];
  const code = descendants(type).find((each) => each.type === 'TSPropertySignature' && textOf(each.key) === 'code');
  if (!code) return [check.subject];
  return /\b(any|unknown|string)\b/.test(textOf(code)) ? [] : numbersIn(code);
}

/** Whether a type guard or a class of the project's own may have given the error a type before this place. */
function mayBeNarrowed(error: Node): boolean {
  return descendants(bodyOf(error)).some((node) => {
    if (node.end > error.start || !/^((Logical|Unary|Conditional)Expression|IfStatement)$/.test(node.parent?.type))
      return false;
    if (node.type === 'CallExpression') return node.arguments.some((each) => isSameError(each, error));
    return node.type === 'BinaryExpression' && node.operator === 'instanceof' && isSameError(node.left, error);
  });
}

function declaredTypeOf(error: Node): Node | undefined {
  if (error.type === 'TSAsExpression' || error.type === 'TSTypeAssertion') return error.typeAnnotation;
  const bare = unwrap(error);
  const binding = bare.type === 'Identifier' ? bindingOf(bare) : undefined;
  const init = binding?.declaration.type === 'VariableDeclarator' && binding.declaration.init;
  return binding?.identifier.typeAnnotation?.typeAnnotation ?? (init ? declaredTypeOf(init) : undefined);
}

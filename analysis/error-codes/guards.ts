// SDK 1 raised timeouts and closed connections as McpError. SDK 2 raises them as SdkError, a separate class.
import { derive, type Facts } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';
import { contains, descendants, keyOf, methodCall, textOf, withWrappers } from '../syntax/tree.js';
import { requestsBehind } from './caught.js';
import { type Check, checkOf, errorOf, errorWithCode, operandsOf } from './checks.js';
import { type ClassTest, classTestsOf, classTestsOver } from './class-tests.js';
import { movedCodesOf } from './codes.js';

/** `local` lets only SdkError through, and `mixed` both classes. */
export type Guard = 'local' | 'mixed';

/** The checks for a timeout or a closed connection that compare with `SdkErrorCode` once migrated. */
export const localChecksOf = derive((facts): Map<Check, Guard> => {
  const checks = new Map<Check, Guard>();
  for (const { check, meaning, action } of movedCodesOf(facts)) {
    if (check && meaning.kind === 'local' && action !== 'doubt') {
      checks.set(check, action === 'replace' ? 'local' : 'mixed');
    }
  }
  const files = facts.files.filter(({ text }) => /RequestTimeout|ConnectionClosed/.test(text));
  for (const node of files.flatMap((file) => file.nodesOf('MemberExpression'))) {
    const check = facts.sdkValuesOf(node, /^ErrorCode\.(RequestTimeout|ConnectionClosed)$/).length && checkOf(node);
    if (check) checks.set(check, 'local');
  }
  return checks;
});

/**
 * The references to McpError or ProtocolError that have to become, or take in, SdkError.
 * `numeric` is one that should take it in, but whose branch needs the code to be a number.
 */
export const errorGuardsOf = derive((facts): Map<Node, Guard | 'numeric'> => {
  const guards = new Map<Node, Guard | 'numeric'>();
  for (const test of classTestsOf(facts)) {
    if (test.path !== 'McpError' && test.path !== 'ProtocolError') continue;
    const guard = guardFor(facts, test);
    if (guard) guards.set(test.name, guard);
  }
  return guards;
});

function guardFor(facts: Facts, test: ClassTest): Guard | 'numeric' | undefined {
  const isUnder = (error: Node | undefined): boolean => !!error && classTestsOver(facts, error).includes(test);
  const local = [...localChecksOf(facts)].filter(([check]) => isUnder(errorOf(check)));
  const reads = test.site.file
    .nodesOf('MemberExpression')
    .filter((node) => keyOf(node) === 'code' && isUnder(node.object));
  const condition = conditionOf(test.site);
  if (classTestsOf(facts).some(({ path, site }) => path === 'SdkError' && contains(condition, site))) return undefined;
  if (local.length) {
    const isOnlyLocal = (read: Node): boolean =>
      local.some(([{ form, subject }, kind]) => kind === 'local' && form !== 'case' && contains(subject, read));
    const deciding = test.site.type === 'BinaryExpression' ? reads.filter((read) => contains(condition, read)) : reads;
    return deciding.length && deciding.every(isOnlyLocal) ? 'local' : 'mixed';
  }
  // With no code to narrow it, the test also caught a request's timeout.
  if (test.path !== 'McpError' || test.site.type !== 'BinaryExpression') return undefined;
  const isNarrowed = descendants(condition).some((node) => errorWithCode(node));
  if (isNarrowed || !requestsBehind(facts, test.error).length) return undefined;
  return !test.site.file.isTypeScript || reads.every(takesAnyCode) ? 'mixed' : 'numeric';
}

/** The whole `&&` or `||` expression that a test is part of. */
function conditionOf(test: Node): Node {
  let whole = test;
  while (/^(Logical|Unary)Expression$/.test(whole.parent.type)) whole = whole.parent;
  return operandsOf(whole).length > 1 ? whole : test;
}

/** Whether the code may be a string here without a type error. */
function takesAnyCode(read: Node): boolean {
  const { parent } = withWrappers(read);
  if (parent.type === 'BinaryExpression') return /^[!=]==?$/.test(parent.operator);
  const call = methodCall(parent);
  return /^(TemplateLiteral|SwitchStatement)$/.test(parent.type) || (!!call && textOf(call.object) === 'console');
}

// SDK 2 has separate classes and codes for errors that never cross the wire.
import type { Facts } from '../../analysis/flow/facts.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { CLIENT, EITHER } from '../../analysis/catalog/sdk-exports.js';
import type { Member, Node } from '../../analysis/syntax/nodes.js';
import { closest, descendants, isFunction, keyOf, textOf, unwrap } from '../../analysis/syntax/tree.js';
import { respell } from '../imports/write-lists.js';
import type { Migration } from '../migration.js';

const WIRE_NUMBERS: Record<string, string> = { ConnectionClosed: '-32000', RequestTimeout: '-32001' };

export function moveErrors(migration: Migration): void {
  const { facts } = migration;
  const files = facts.files.filter((file) => /RequestTimeout|ConnectionClosed/.test(file.text));
  const codes = files
    .flatMap((file) => file.nodesOf('MemberExpression'))
    .filter(
      (node) => Object.hasOwn(WIRE_NUMBERS, keyOf(node) ?? '') && facts.sdkValuesOf(node.object, /^ErrorCode$/).length,
    );
  for (const code of codes) moveLocalCode(migration, code, codes);
  moveHttpErrors(migration);
}

function moveLocalCode(migration: Migration, code: Member, all: Member[]): void {
  const { facts, edit, imports } = migration;
  const made = errorMadeWith(facts, code);
  const isCompared = all.some(
    (other) => keyOf(other) === keyOf(code) && !facts.isTest(other.file) && !isSent(facts, other),
  );
  // A code that goes to the peer has to stay a number. One that imitates the SDK's error follows the SDK.
  if (isSent(facts, code) && !facts.isTest(code.file) && !(made && isCompared)) {
    return edit.replace(code, `${WIRE_NUMBERS[keyOf(code)!]} /* ${keyOf(code)} */`);
  }
  edit.replace(code.object, imports.add(code, EITHER, 'SdkErrorCode'));
  if (made) edit.replace(made, imports.add(code, EITHER, 'SdkError'));
}

function errorMadeWith(facts: Facts, code: Node): Node | undefined {
  const { parent } = code;
  return parent.type === 'NewExpression' && facts.sdkValuesOf(parent.callee, /^McpError$/).length
    ? parent.callee
    : undefined;
}

/** Whether the code goes into an error, rather than being compared with one's. */
function isSent(facts: Facts, code: Node): boolean {
  const { parent } = code;
  if (parent.type === 'Property') return parent.value === code && keyOf(parent) === 'code';
  if (parent.type === 'ConditionalExpression') return isSent(facts, parent);
  return (
    parent.type === 'ReturnStatement' ||
    parent.type === 'NewExpression' ||
    (parent.type === 'CallExpression' && parent.callee.type === 'Super')
  );
}

/** `StreamableHTTPError` had the HTTP status as its `code`. */
function moveHttpErrors({ facts, edit, imports }: Migration): void {
  for (const { site } of facts.sdkCalls(/^StreamableHTTPError$/)) {
    const [status, message] = site.arguments;
    if (!status || !message) continue;
    edit.replace(status, `${imports.add(site, CLIENT, 'SdkErrorCode')}.ClientHttpNotImplemented`);
    edit.replace(message, message, `, { status: ${textOf(status)} }`);
  }
  for (const file of facts.files.filter((each) => each.text.includes('StreamableHTTPError') && isOnSdk1(facts, each))) {
    const reads = new Map<Member, Node>();
    for (const test of file.nodesOf('BinaryExpression')) {
      if (test.operator !== 'instanceof' || !facts.sdkValuesOf(test.right, /^StreamableHTTPError$/).length) continue;
      for (const node of regionsOf(test).flatMap(descendants)) {
        const isCode = node.type === 'MemberExpression' && keyOf(node) === 'code';
        if (isCode && textOf(unwrap(node.object)) === textOf(test.left)) reads.set(node, test);
      }
    }
    for (const [read, test] of reads) {
      const isOneOfSeveral = test.parent.type === 'LogicalExpression' && test.parent.operator === '||';
      if (!isOneOfSeveral) respell(edit, read.property, 'status');
      else edit.replace(read, '(', test, ' ? ', read.object, '.status : ', read, ')');
    }
  }
}

/** The code that runs when a test has passed. */
function regionsOf(test: Node): Node[] {
  let whole = test;
  while (whole.parent.type === 'LogicalExpression') whole = whole.parent;
  const { parent } = whole;
  if (parent.type === 'UnaryExpression')
    return [closest(whole, (node) => node.type === 'BlockStatement' || isFunction(node)) ?? whole];
  const isBranch = parent.type === 'IfStatement' || parent.type === 'ConditionalExpression';
  return isBranch && parent.test === whole ? [whole, parent.consequent] : [whole];
}

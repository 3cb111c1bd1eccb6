// The tests for an older client's `initialize` that a migration can open to 2026-07-28 requests.
import { BODY_PROPERTIES } from '../catalog/http-exchange.js';
import { derive, type Facts } from '../flow/facts.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { bindingOf, definitionOf } from '../syntax/scope.js';
import { bare, bodyOf, isInvocation, isWritten, keyOf, methodCall, unwrap } from '../syntax/tree.js';
import { fixedString } from './header-reads.js';
import { mentions } from './syntax.js';

const isNamed = (facts: Facts, node: Node, path: RegExp): boolean =>
  facts.valuesOf(node).some((value) => value.kind === 'external' && path.test(value.path));

/** `isInitializeRequest`, a comparison with `'initialize'`, a parse by its schema, or what a migration made of them. */
export const handshakeTestsOf = derive((facts): Node[] =>
  [...facts.flow.files]
    .filter(({ text }) => /initialize|needsNoSession/i.test(text))
    .flatMap((file) => {
      const isTest = (node: Node): boolean => isNamed(facts, node, /^(isInitializeRequest|needsNoSession)$/);
      const calls = file.nodesOf('CallExpression').filter((call) => {
        const isOfItems = /^(some|every)$/.test(methodCall(call)?.name ?? '') && call.arguments.some(isTest);
        return isOfItems || isTest(call.callee);
      });
      const comparisons = file.nodesOf('BinaryExpression').filter(({ operator, left, right }) => {
        return /^[!=]==?$/.test(operator) && [left, right].some((side) => fixedString(facts, side) === 'initialize');
      });
      const parses = file.nodesOf('MemberExpression').filter((node) => {
        return keyOf(node) === 'success' && isNamed(facts, node.object, /InitializeRequest(Schema)?\.safeParse\(\)$/);
      });
      return [...calls, ...comparisons.filter(bodyTestedAt), ...parses];
    }),
);

/** As in `req.body.method`. */
export const methodReadsOf = derive((facts): Node[] =>
  facts.flow.nodesOf('MemberExpression').filter((node) => {
    const message = keyOf(node) === 'method' && !isWritten(node) ? bare(definitionOf(node.object)) : undefined;
    return message?.type === 'MemberExpression' && BODY_PROPERTIES.has(keyOf(message) ?? '');
  }),
);

/** Whether a migration has opened the test to 2026-07-28. */
export function isWidened(facts: Facts, test: Node): boolean {
  return mentions(test, (node) => isNamed(facts, node, /^needsNoSession$/));
}

/** What a test for the handshake looks at: the message, or a list of them. */
export function bodyTestedAt(test: Node): Node | undefined {
  if (test.type === 'CallExpression') return test.arguments[0];
  if (test.type === 'MemberExpression') {
    const [parsed] = methodCall(definitionOf(test.object))?.call.arguments ?? [];
    return parsed && bodyOf(parsed) === bodyOf(test) && !mentions(parsed, isInvocation) ? parsed : undefined;
  }
  const sides = test.type === 'BinaryExpression' ? [test.left, test.right] : [];
  const [member, other] = sides
    .map(definitionOf)
    .filter((side) => side.type === 'MemberExpression' && keyOf(side) === 'method');
  if (other) return undefined;
  if (member?.type === 'MemberExpression' && bodyOf(member) === bodyOf(test)) return member.object;
  return sides.map(sourceOfMethod).find(Boolean);
}

/** `body` in `const { method } = body`. */
function sourceOfMethod(side: Node): Node | undefined {
  const name = unwrap(side);
  const { identifier, declaration } = (name.type === 'Identifier' && bindingOf(name)) || {};
  const property = identifier?.parent;
  if (property?.type !== 'Property' || keyOf(property) !== 'method' || property.parent.parent !== declaration)
    return undefined;
  const { init } = declaration as NodeOf<'VariableDeclarator'>;
  return init && bodyOf(init) === bodyOf(side) && !mentions(init, isInvocation) ? init : undefined;
}

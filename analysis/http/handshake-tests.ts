// The ways in which a route tells an older client's `initialize` from its other requests.
import { withContents } from '../effects/mutation.js';
import { derive, type Facts } from '../facts.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { bodyOf, contains, descendants, keyOf, methodCall, unwrap } from '../syntax/tree.js';
import { isInvocation, mentions, namesIn } from './syntax.js';

const isNamed = (facts: Facts, node: Node, path: RegExp): boolean =>
  facts.valuesOf(node).some((value) => value.kind === 'external' && path.test(value.path));

/** `isInitializeRequest`, a comparison with `'initialize'`, a parse by its schema, or what a migration made of them. */
export const openingTestsOf = derive((facts): Node[] =>
  [...facts.flow.files]
    .filter(({ text }) => /initialize|needsNoSession/i.test(text))
    .flatMap((file) => {
      const isTest = (node: Node): boolean => isNamed(facts, node, /^(isInitializeRequest|needsNoSession)$/);
      const calls = file.nodesOf('CallExpression').filter((call) => [call.callee, ...call.arguments].some(isTest));
      const comparisons = file.nodesOf('BinaryExpression').filter(({ operator, left, right }) => {
        return (
          /^[!=]==?$/.test(operator) && [left, right].some((side) => facts.constantsOf(side).includes('initialize'))
        );
      });
      const parses = file.nodesOf('MemberExpression').filter((node) => {
        return keyOf(node) === 'success' && isNamed(facts, node.object, /InitializeRequest(Schema)?\.safeParse\(\)$/);
      });
      return [...calls, ...comparisons, ...parses];
    }),
);

/** Whether a test is one that a migration has opened to 2026-07-28. */
export function isWidened(facts: Facts, test: Node): boolean {
  const whole = test.type === 'MemberExpression' && test.parent.type === 'LogicalExpression' ? test.parent : test;
  return mentions(whole, (node) => isNamed(facts, node, /^(needsNoSession|isModernRequest)$/));
}

/** Whether a node looks for the handshake, and for nothing else, in a way that cannot be rewritten. */
export function isOtherOpeningTest(facts: Facts, node: Node): boolean {
  const { call, object, name = '' } = methodCall(node) ?? {};
  if (!call || !object || !/^(includes|has|indexOf|startsWith|parse|safeParse)$/.test(name)) return false;
  if (isNamed(facts, object, /InitializeRequest(Schema)?$/)) {
    return !openingTestsOf(facts).some(
      (test) => test.type === 'MemberExpression' && contains(definitionOf(test.object), call),
    );
  }
  const values = withContents([object, ...call.arguments].flatMap((each) => facts.valuesOf(each)));
  const methods = [...values].flatMap((value) => (value.kind === 'constant' ? value.value : []));
  return methods.includes('initialize') && methods.every((method) => /initialize|ping/.test(String(method)));
}

/** What a test for the handshake looks at: the message, or a list of them. */
export function bodyTestedAt(test: Node): Node | undefined {
  if (test.type === 'CallExpression') return test.arguments[0];
  if (test.type === 'MemberExpression') {
    const [parsed] = methodCall(definitionOf(test.object))?.call.arguments ?? [];
    return parsed && bodyOf(parsed) === bodyOf(test) && !mentions(parsed, isInvocation) ? parsed : undefined;
  }
  const sides = test.type === 'BinaryExpression' ? [test.left, test.right].map(definitionOf) : [];
  const member = sides.find((side) => side.type === 'MemberExpression' && keyOf(side) === 'method');
  if (member?.type === 'MemberExpression' && bodyOf(member) === bodyOf(test)) return member.object;
  return test.type === 'BinaryExpression' ? sourceOfMethod(unwrap(test.left)) : undefined;
}

/** `body` in `const { method } = body`. */
function sourceOfMethod(name: Node): Node | undefined {
  const declarators = descendants(bodyOf(name)).filter((node) => node.type === 'VariableDeclarator');
  const declares = ({ id }: NodeOf<'VariableDeclarator'>): boolean =>
    id.type === 'ObjectPattern' &&
    id.properties.some((each) => each.type === 'Property' && each.shorthand && keyOf(each) === 'method');
  const source = namesIn(name).join() === 'method' ? declarators.find(declares)?.init : undefined;
  return source && !mentions(source, isInvocation) ? source : undefined;
}

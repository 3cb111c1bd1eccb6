// The ways in which a route tells an older client's `initialize` from its other requests.
import { withContents } from '../flow/contents.js';
import { derive, type Facts } from '../flow/facts.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import {
  bodyOf,
  contains,
  descendants,
  isInvocation,
  isWritten,
  keyOf,
  methodCall,
  textOf,
  unwrap,
  withWrappers,
} from '../syntax/tree.js';
import { mentions, namesIn } from './syntax.js';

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
      const cases = file.nodesOf('SwitchCase').flatMap(({ test }) => {
        return test && facts.constantsOf(test).includes('initialize') ? test : [];
      });
      // What these let a tool call through is settled by its own method.
      const lookups = [...file.nodesOf('CallExpression'), ...file.nodesOf('MemberExpression')].filter((node) => {
        const methods = methodsLookedUpAt(facts, node);
        return methods.includes('initialize') && !methods.includes('tools/call');
      });
      return [...calls, ...comparisons, ...parses, ...cases, ...lookups];
    }),
);

/** The methods for which a search of a list, a pattern or a table holds. */
function methodsLookedUpAt(facts: Facts, node: Node): string[] {
  if (node.type === 'MemberExpression') {
    const table = node.computed && !isWritten(node) ? definitionOf(node.object) : undefined;
    return (table?.type === 'ObjectExpression' ? table.properties : []).flatMap((each) => {
      return (each.type === 'Property' && !/^(false|null)$/.test(textOf(each.value)) && keyOf(each)) || [];
    });
  }
  const { call, object, name = '' } = methodCall(node) ?? {};
  if (!call || !object) return [];
  const pattern = name === 'test' ? definitionOf(object) : undefined;
  if (pattern?.type === 'Literal') {
    const words = textOf(pattern).split(/\W+/);
    return ['initialize', 'tools/call'].filter((method) => words.includes(method.split('/')[0]!));
  }
  if (!/^(includes|has|startsWith)$/.test(name)) return [];
  return constantsIn(facts, name === 'startsWith' ? call.arguments : [object]);
}

function constantsIn(facts: Facts, nodes: Node[]): string[] {
  const values = withContents(nodes.flatMap((each) => facts.valuesOf(each)));
  return [...values].flatMap((value) => (value.kind === 'constant' ? String(value.value) : []));
}

/** Whether a node searches the only methods that a route lets in, and 2026-07-28's first is not among them. */
export function isShortMethodList(facts: Facts, node: Node): boolean {
  const negation = withWrappers(node).parent;
  if (negation.type !== 'UnaryExpression' || negation.parent.type !== 'IfStatement') return false;
  const methods = methodsLookedUpAt(facts, node);
  return (
    methods.includes('initialize') &&
    methods.includes('tools/call') &&
    !node.file.nodesOf('Literal').some(({ value }) => value === 'server/discover')
  );
}

/** Whether a test is one that a migration has opened to 2026-07-28. */
export function isWidened(facts: Facts, test: Node): boolean {
  const whole = test.type === 'MemberExpression' && test.parent.type === 'LogicalExpression' ? test.parent : test;
  return mentions(whole, (node) => isNamed(facts, node, /^(needsNoSession|isModernRequest)$/));
}

/** Whether a node looks for the handshake, and for nothing else, in a way that cannot be rewritten. */
export function isOtherOpeningTest(facts: Facts, node: Node): boolean {
  const { call, object, name = '' } = methodCall(node) ?? {};
  if (!call || !object || !/^(indexOf|parse|safeParse)$/.test(name)) return false;
  if (isNamed(facts, object, /InitializeRequest(Schema)?$/)) {
    return !openingTestsOf(facts).some(
      (test) => test.type === 'MemberExpression' && contains(definitionOf(test.object), call),
    );
  }
  const methods = name === 'indexOf' ? constantsIn(facts, [object, ...call.arguments]) : [];
  return methods.includes('initialize') && !methods.includes('tools/call');
}

/** What a test for the handshake looks at: the message, or a list of them. */
export function bodyTestedAt(test: Node): Node | undefined {
  if (test.type === 'CallExpression')
    return /^(includes|has|startsWith|test)$/.test(methodCall(test)?.name ?? '') ? undefined : test.arguments[0];
  if (test.type === 'MemberExpression' && !test.computed) {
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

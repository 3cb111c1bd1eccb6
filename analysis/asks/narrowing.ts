import { nodesIn } from '../flow/reach.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { bodyOf, contains, descendants, textOf } from '../syntax/tree.js';

/** Inside a closure, TypeScript forgets what tests and assignments have shown about anything but a constant. */
export function losesNarrowing(call: Node): boolean {
  const earlier = nodesIn(bodyOf(call)).filter(({ end }) => end <= call.start);
  const narrowed = new Set(earlier.flatMap(narrowedAt).map(textOf));
  return descendants(call).some((node) => {
    if (node.type === 'MemberExpression') return narrowed.has(textOf(node));
    const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
    if (!binding || !/^(let|var|parameter)$/.test(binding.kind)) return false;
    return binding.kind === 'parameter'
      ? narrowed.has(binding.name)
      : !contains(call, binding.identifier) && hasOwnType(binding);
  });
}

/** Such a variable may be narrowed by its assignments too. Nothing narrows the type that a literal gives one. */
function hasOwnType({ identifier, declaration }: Binding): boolean {
  const isFromLiteral = declaration.type === 'VariableDeclarator' && /Literal$/.test(declaration.init?.type ?? '');
  const type = identifier.typeAnnotation?.typeAnnotation.type;
  return type ? !/^TS(String|Number)Keyword$/.test(type) : !isFromLiteral;
}

const TESTS = /^((If|Switch|While)Statement|(Unary|Binary|Logical|Conditional|Assignment|Chain)Expression)$/;

function narrowedAt(node: Node): Node[] {
  const { parent } = node;
  if (!parent || !/^(Identifier|MemberExpression)$/.test(node.type)) return [];
  // A guard is called in a test, and an assertion as a statement.
  const isGuarded =
    parent.type === 'CallExpression' &&
    (TESTS.test(parent.parent.type) || parent.parent.type === 'ExpressionStatement');
  if (!TESTS.test(parent.type) && !isGuarded) return [];
  // A test of one property may tell which member of a union its object is.
  return node.type === 'MemberExpression' && node.object.type === 'MemberExpression' ? [node, node.object] : [node];
}

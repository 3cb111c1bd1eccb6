// The shapes in which code tests an error's number.
import type { Call, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { callOf, keyOf, methodCall, stringOf, textOf, unwrap, withWrappers } from '../syntax/tree.js';

export interface Check {
  form: 'comparison' | 'case' | 'list' | 'assertion';
  /** The comparison, the `case`, the call that searches the list, or the assertion. */
  site: Node;
  /** The number that is looked for, or its name. */
  code: Node;
  /** What is tested: the code that arrived or, in an assertion on its shape, the error or the promise. */
  subject: Node;
}

const EQUALITY = /^[!=]==?$/;
const MATCHER =
  /^(to(Be|Equal|StrictEqual|MatchObject|HaveProperty|Throw(Error)?)|(strict|deep|deepStrict|partialDeepStrict)?[eE]qual|eql?|is|rejects|throws|property|include)$/;

/** The check in which this expression is the number looked for. */
export function checkOf(code: Node): Check | undefined {
  const outer = withWrappers(code);
  const { parent } = outer;
  if (parent.type === 'BinaryExpression' && EQUALITY.test(parent.operator)) {
    return { form: 'comparison', site: parent, code, subject: parent.left === outer ? parent.right : parent.left };
  }
  if (parent.type === 'SwitchCase' && parent.parent.type === 'SwitchStatement') {
    return { form: 'case', site: parent, code, subject: parent.parent.discriminant };
  }
  const search = parent.type === 'ArrayExpression' ? searchOf(parent) : undefined;
  if (search) return { form: 'list', site: search, code, subject: search.arguments[0]! };
  return assertionOf(code);
}

/** Whether the code goes straight into an error that is being made. */
export function isSent({ parent }: Node): boolean {
  if (parent.type === 'ConditionalExpression') return isSent(parent);
  if (parent.type === 'CallExpression') return parent.callee.type === 'Super';
  return parent.type === 'NewExpression' || (parent.type === 'Property' && keyOf(parent) === 'code');
}

/** `list.includes(x)` or `new Set(list).has(x)`, directly or through a constant. */
function searchOf(list: Node): Call | undefined {
  let holder = withWrappers(list);
  if (holder.parent.type === 'NewExpression') holder = withWrappers(holder.parent);
  const { parent } = holder;
  const binding = parent.type === 'VariableDeclarator' && parent.id.type === 'Identifier' && bindingOf(parent.id);
  return (binding ? referencesTo(binding) : [holder])
    .map((use) => callOf(withWrappers(use).parent))
    .find((call) => call?.arguments.length && /^(includes|has)$/.test(methodCall(call)?.name ?? ''));
}

function assertionOf(code: Node): Check | undefined {
  let expected = withWrappers(code);
  for (;;) {
    const { parent } = expected;
    if (parent.type === 'Property' && parent.value === expected) expected = withWrappers(parent.parent);
    else if (methodCall(parent)?.name === 'objectContaining') expected = parent;
    else break;
  }
  const site = expected.parent;
  if (site.type !== 'CallExpression' || site.callee === expected) return undefined;
  if (!MATCHER.test(methodCall(site)?.name ?? textOf(site.callee))) return undefined;
  const subject = expectedOf(site) ?? site.arguments.find((each) => each !== expected && !stringOf(each));
  return subject && { form: 'assertion', site, code, subject };
}

/** The `x` of `expect(x).rejects.toBe(y)`. */
export function expectedOf(matcher: Call): Node | undefined {
  let at = unwrap(matcher.callee);
  while (at.type === 'MemberExpression') at = unwrap(at.object);
  return at.type === 'CallExpression' ? at.arguments[0] : undefined;
}

/** The `error` of `error.code`, or `codeOf(error)`, also where the code was first put in a variable. */
function errorWithCode(node: Node): Node | undefined {
  const read = definitionOf(node);
  if (read.type === 'MemberExpression') return keyOf(read) === 'code' ? read.object : undefined;
  if (read.type === 'ConditionalExpression') return errorWithCode(read.consequent);
  if (read.type === 'CallExpression') return /code/i.test(textOf(read.callee)) ? read.arguments[0] : undefined;
  const binding = read.type === 'Identifier' ? bindingOf(read) : undefined;
  const property = binding?.identifier.parent;
  if (property?.type !== 'Property' || keyOf(property) !== 'code') return undefined;
  return binding!.declaration.type === 'VariableDeclarator' ? (binding!.declaration.init ?? undefined) : undefined;
}

/** The error that a check is about, or the promise that rejects with it. */
export function errorOf({ form, subject }: Check): Node | undefined {
  return errorWithCode(subject) ?? (form === 'assertion' ? subject : undefined);
}

/** The other numbers that lead to the same place: the rest of an `||`, of a `switch` or of a list. */
export function alternativesOf({ form, site, code }: Check): Node[] {
  if (form === 'list') return (withWrappers(code).parent as Node & { elements: Node[] }).elements.filter(Boolean);
  if (site.parent.type === 'SwitchStatement') return site.parent.cases.flatMap(({ test }) => test ?? []);
  let whole = site;
  while (whole.parent.type === 'LogicalExpression') whole = whole.parent;
  return operandsOf(whole).flatMap((each) => (each.type === 'BinaryExpression' ? [each.left, each.right] : []));
}

function operandsOf(node: Node): Node[] {
  return node.type === 'LogicalExpression' ? [...operandsOf(node.left), ...operandsOf(node.right)] : [node];
}

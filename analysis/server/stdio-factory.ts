// `serveStdio` builds a server when a client first speaks, and a second one if that client's probe times out.
import { firstEffectIn } from '../effects/effects.js';
import type { Facts } from '../flow/facts.js';
import { withCallees } from '../flow/reach.js';
import type { Call, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { isWritten, methodCall, ownNodes, statementOf } from '../syntax/tree.js';
import type { StdioEntry } from './stdio.js';

export interface FactoryShape {
  /** `await server.connect(transport)`. */
  connect: Node;
  /** The call that builds the server. */
  build: Call;
  /** Those of `server` and `transport`, which have no other use. */
  declarations: Node[];
}

/** Where the entry only calls a factory and connects the result, and building later or twice makes no difference. */
export function factoryShapeOf(facts: Facts, { site, calls }: StdioEntry): FactoryShape | undefined {
  const { call, object } = (calls.length === 1 && methodCall(calls[0]!)) || {};
  const [transport] = call?.arguments ?? [];
  if (!call || !object || !transport || site.type !== 'NewExpression' || site.arguments.length) return undefined;
  const connect = call.parent;
  const statement = connect.parent;
  const build = definitionOf(object);
  const isPlain = connect.type === 'AwaitExpression' && statement.type === 'ExpressionStatement';
  if (!isPlain || build.type !== 'CallExpression' || definitionOf(transport) !== site) return undefined;

  const variables = [object, transport].flatMap((node) => (node.type === 'Identifier' ? bindingOf(node)! : []));
  const declarations = variables.map(({ declaration }) => declaration.parent);
  const siblings: Node[] =
    'body' in statement.parent && Array.isArray(statement.parent.body) ? statement.parent.body : [];
  const above = siblings.slice(
    Math.max(siblings.indexOf(statement) - declarations.length, 0),
    siblings.indexOf(statement),
  );
  const isLone = (node: Node): boolean =>
    node.type === 'VariableDeclaration' && node.declarations.length === 1 && above.includes(node);
  if (!declarations.every(isLone) || variables.some((each) => referencesTo(each).length > 1)) return undefined;
  if (!declarations.includes(statementOf(build)) && statementOf(build) !== statement) return undefined;

  const nodes = ownNodes(build);
  // A failure has to stop the process at start-up, and closing the probe's server must not run the real one's hook.
  const mattersWhen = (node: Node): boolean => {
    const setsHook = node.type === 'MemberExpression' && isWritten(node) && facts.sdkValuesOf(node.object).length > 0;
    return (
      setsHook ||
      node.type === 'ThrowStatement' ||
      node.type === 'AwaitExpression' ||
      /^(parse|readFileSync)$/.test(methodCall(node)?.name ?? '')
    );
  };
  if (firstEffectIn(facts, nodes) || withCallees(facts, nodes).some(mattersWhen)) return undefined;
  return { connect, build, declarations };
}

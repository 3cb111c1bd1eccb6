// Small questions about code that deals with HTTP requests.
import type { Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import type { Edge, Value } from '../flow/values.js';
import type { FunctionNode, Node, NodeOf } from '../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, identifiersIn, referencesTo } from '../syntax/scope.js';
import {
  ancestors,
  bare,
  descendants,
  isFunction,
  isInvocation,
  keyOf,
  methodCall,
  propertyOf,
  stringOf,
  unwrap,
} from '../syntax/tree.js';

/** A property of an options object that is written out, in place or in a variable. */
export function optionIn(options: Node | undefined, name: string): NodeOf<'Property'> | undefined {
  const object = options && definitionOf(options);
  return object?.type === 'ObjectExpression' ? propertyOf(object, name) : undefined;
}

/** What a chain of members and calls starts from: `res` in `res.status(400).json()`. */
export function rootOf(node: Node): Node {
  const at = bare(node);
  if (at.type === 'MemberExpression') return rootOf(at.object);
  return at.type === 'CallExpression' ? rootOf(at.callee) : at;
}

export function variableOf(node: Node): Binding | undefined {
  const at = unwrap(node);
  return at.type === 'Identifier' ? bindingOf(at) : undefined;
}

/** The names along a chain: `this.log.info` gives `log` and `info`. */
export function namesIn(chain: Node): string[] {
  const at = bare(chain);
  if (at.type === 'Identifier') return [at.name];
  if (at.type === 'MemberExpression') return [...namesIn(at.object), keyOf(at) ?? '*'];
  return isInvocation(at) ? namesIn(at.callee) : [];
}

/** What an assignment, a count or a `delete` writes to. */
export function targetOf(node: Node): Node | undefined {
  if (node.type === 'AssignmentExpression') return unwrap(node.left);
  const isDelete = node.type === 'UnaryExpression' && node.operator === 'delete';
  return isDelete || node.type === 'UpdateExpression' ? unwrap(node.argument) : undefined;
}

export function functionsAt(facts: Facts, node: Node): FunctionNode[] {
  return functionsAmong(facts.valuesOf(node));
}

export function isContainer(value: Value): value is Value & { kind: 'object' | 'list' | 'map' } {
  return value.kind === 'object' || value.kind === 'list' || value.kind === 'map';
}

const LOGGER = /^(#|_)?(console|stderr|debug|[lL]og|[lL]ogger|logging|[a-z]\w*(Log|Logger|Debug)|log[A-Z]\w*)$/;
const LOG_METHOD =
  /^(log|info|warn|warning|error|debug|trace|verbose|fatal|notice|child|write|setAttribute|forContext|forMethod|withContext)$/;

export function isLogging(node: Node): boolean {
  if (node.type !== 'CallExpression') return false;
  const names = namesIn(node.callee);
  const last = names.at(-1) ?? '';
  if (last === 'sendLoggingMessage') return true;
  if (LOGGER.test(last) && !/^(log(In|Out|On|Off)|(get|read|fetch|load|clear|delete)[A-Z])/.test(last)) return true;
  return LOG_METHOD.test(last) && names.some((name) => LOGGER.test(name));
}

/** Whether the node is part of what a logging call is given. */
export function isLogged(node: Node): boolean {
  for (const outer of ancestors(node)) {
    if (isLogging(outer)) return true;
    if (isFunction(outer) || outer.type.endsWith('Statement')) return false;
  }
  return false;
}

/** A fixed string, also behind a constant of another file if the protocol knows it. */
export function fixedString(facts: Facts, node: Node): string | undefined {
  // Of what is passed to a parameter, only the protocol's strings are known.
  if (variableOf(node)?.kind === 'parameter') return undefined;
  const [constant, ...others] = facts.constantsOf(node);
  return stringOf(definitionOf(node)) ?? (typeof constant === 'string' && !others.length ? constant : undefined);
}

const REQUEST_NAME = /^_?(req|request|requestInfo|incoming\w*|raw|\w+Req(uest)?)$/;

function isHeaders(node: Node): boolean {
  return /^_?(\w+H|h)eaders(Distinct)?$/.test(namesIn(definitionOf(node)).at(-1) ?? '');
}

/** The lower-case name of the header that a member, a call or a destructured property reads. */
export function headerReadAt(facts: Facts, node: Node): string | undefined {
  if (node.type === 'MemberExpression' && isHeaders(node.object)) {
    const isMethod = node.parent.type === 'CallExpression' && node.parent.callee === node;
    return isMethod ? undefined : (keyOf(node) ?? fixedString(facts, node.property))?.toLowerCase();
  }
  if (node.type === 'Property' && node.parent.type === 'ObjectPattern') {
    const { parent: owner } = node.parent;
    const source = owner.type === 'VariableDeclarator' ? owner.init : owner.type === 'Property' ? owner.key : undefined;
    return source && isHeaders(source) ? keyOf(node)?.toLowerCase() : undefined;
  }
  const { call, object, name } = methodCall(node) ?? {};
  if (node.type === 'CallExpression' && node.arguments.length > 1) return headerPassedAt(facts, node);
  if (!call || !object || call.arguments.length !== 1 || !/^(get|header|has)$/.test(name!)) return undefined;
  const owner = namesIn(object).at(-1) ?? '';
  const isOnRequest = name === 'header' || REQUEST_NAME.test(owner) || isHeaders(object);
  if (!isOnRequest && !/^(ctx|context)$/.test(owner)) return undefined;
  const header = fixedString(facts, call.arguments[0]!)?.toLowerCase();
  // Koa's `ctx.get` reads a header, and Hono's a variable.
  return isOnRequest || /-|^(authorization|cookie)$/.test(header ?? '') ? header : undefined;
}

/** As in `header(req, 'x-user')`, where the project's own function reads the header that it is told to. */
function headerPassedAt(facts: Facts, call: NodeOf<'CallExpression'>): string | undefined {
  const name = fixedString(facts, call.arguments[1]!);
  const reads = ({ target }: Edge): boolean => {
    const parameter = isFunction(target) && target.params[1] && variableOf(target.params[1]);
    return (parameter ? referencesTo(parameter) : []).some((use) => {
      const { parent } = methodCall(use.parent.parent)?.name === 'toLowerCase' ? use.parent.parent : use;
      const owner = parent.type === 'MemberExpression' ? parent.object : methodCall(parent)?.object;
      return owner !== undefined && (isHeaders(owner) || isRequest(owner));
    });
  };
  return name && facts.flow.edgesFrom(call).some(reads) ? name.toLowerCase() : undefined;
}

/** For the protocol's headers, whose names have a hyphen and so never follow a dot. */
export function readsHeader(facts: Facts, node: Node, name: string): boolean {
  return (node.type !== 'MemberExpression' || node.computed) && headerReadAt(facts, node) === name;
}

export function isRequest(node: Node): boolean {
  return namesIn(node).some((name) => REQUEST_NAME.test(name));
}

export function mentions(node: Node, test: (part: Node) => boolean): boolean {
  return descendants(node).some(test);
}

export function childrenOf(node: Node): Node[] {
  return descendants(node).filter((each) => each.parent === node);
}

export function declaredBy(statement: Node): Binding[] {
  const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
  const patterns = node?.type === 'VariableDeclaration' ? node.declarations.map(({ id }) => id) : [];
  const names = node && 'id' in node && node.id?.type === 'Identifier' ? [node.id] : patterns.flatMap(identifiersIn);
  return names.flatMap((name) => bindingOf(name) ?? []);
}

/** A `catch` reports what failed before it, and that is judged by itself. */
export function isInCatch(node: Node): boolean {
  const isCallback = (outer: Node): boolean => isFunction(outer) && methodCall(outer.parent)?.name === 'catch';
  return ancestors(node).some((outer) => outer.type === 'CatchClause' || isCallback(outer));
}

// Whether code that ran once for a session, or for the process, can run for each request.
import { effectKindAt } from '../effects/calls.js';
import { Run } from '../effects/state.js';
import type { Facts } from '../flow/facts.js';
import { withCallees } from '../flow/reach.js';
import { type External, GLOBAL, isExternal, type Value } from '../flow/values.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import {
  ancestors,
  type Body,
  bodyOf,
  contains,
  descendants,
  isInvocation,
  isWritten,
  methodCall,
  textOf,
  unwrap,
} from '../syntax/tree.js';
import { keyedAccess } from './steps.js';
import { isLogged, isLogging, mentions, rootOf, variableOf } from './syntax.js';

/** The clients of these hold a connection, which would be opened for each request and never closed. */
const CONNECTS =
  /^(pg|ws)$|sql|postgres|mongo|redis|valkey|memcache|prisma|amqp|kafka|nats|mqtt|grpc|ssh|ftp|imap|ldap|socket|discord|cassandra|neo4j|temporal/i;
const API_CLIENT = /(Client|Api|API|Sdk|SDK|Octokit|OpenAI|Anthropic|Stripe|Ajv\d*|Parser|TurndownService)$/;
/** Settings often come from a library, such as an argument parser, but are plain text and lists. */
const READS_SETTING = /^(includes|indexOf|(starts|ends)With|trim|to(Lower|Upper)Case)$/;
const KNOWN_SETUP: [module: RegExp, path: RegExp][] = [
  [/^(openai|@anthropic-ai\/sdk|stripe|ajv(-formats)?|turndown)(\/|$)/, /^(default)?$/],
  [/^(axios|ky|got|ofetch)$/, /^(default\.)?(create|extend)(\(\)\.interceptors\.\w+\.use)?$/],
  [/^(pino|winston|bunyan|log4js|tslog)$/, /^(default|pino|(create|get)?Logger|format\b.*|transports\.Console)$/],
  [/^dotenv$/, /^(default\.)?config$/],
  [/^node:module$/, /^createRequire$/],
];

function isKnownSetUp({ module, path }: External): boolean {
  return KNOWN_SETUP.some(([modules, paths]) => modules.test(module) && paths.test(path));
}

/** A call that only makes an API client, a validator or a logger from its settings. */
export function isSetUpBy(callee: External): boolean {
  const { module, path } = callee;
  if (isKnownSetUp(callee)) return true;
  const isPackage = !/^(<|node:|@modelcontextprotocol\/)/.test(module);
  const isClient = /^(default)?$/.test(path) ? /\b(client|api|sdk)\b/.test(module) : API_CLIENT.test(path);
  return isPackage && isClient && !path.includes('()') && !CONNECTS.test(module);
}

/** A module loads once, and a failure that ends the process happens once. */
function isHarmless(facts: Facts, node: Node): boolean {
  if (!isInvocation(node)) return node.type === 'ImportExpression';
  if (node.callee.type === 'MemberExpression' && node.callee.object.type === 'Super') {
    return methodCall(node)?.name === 'connect';
  }
  if (READS_SETTING.test(methodCall(node)?.name ?? '')) return true;
  const isFine = (callee: Value): boolean => {
    if (callee.kind !== 'external') return false;
    const makes = node.type === 'NewExpression' || isKnownSetUp(callee) || /\bcreate\w+$/.test(callee.path);
    return isExternal(callee, GLOBAL, 'process.exit') || (makes && isSetUpBy(callee));
  };
  const callees = facts.valuesOf(node.callee);
  return callees.length > 0 && callees.every(isFine);
}

/** The nodes and what they call, without logging and what is only done the first time. */
export function runEachTime(facts: Facts, nodes: Node[]): Node[] {
  const counts = (node: Node): boolean => !isLogging(node) && !isLogged(node) && !runsOnce(node) && !gapFilledAt(node);
  return withCallees(facts, nodes, ({ site }) => counts(site)).filter(
    (node) => !(isInvocation(node) || isWritten(node)) || counts(node),
  );
}

/** The first of these nodes, or of what they call, that should not be repeated. */
export function effectAmong(facts: Facts, nodes: Node[]): Node | undefined {
  const runs = runEachTime(facts, nodes);
  const run = new Run(facts, runs);
  const acts = (node: Node): boolean => /^(write|unknown)$/.test(effectKindAt(facts, node)) && !isHarmless(facts, node);
  return runs.find((node) => run.changesShared(node) || acts(node));
}

const isComputed = (node: Node): boolean => node.type === 'MemberExpression' && node.computed;

function isLasting(target: Node): boolean {
  return variableOf(rootOf(target))?.scope.type === 'Program' && !mentions(target, isComputed);
}

const setters = new WeakMap<Body, boolean>();

function setsLasting(body: Body): boolean {
  if (!setters.has(body)) {
    setters.set(
      body,
      mentions(body, (node) => node.type === 'AssignmentExpression' && isLasting(node.left)),
    );
  }
  return setters.get(body)!;
}

/** Whether the node is part of setting a module's variable, or a static field, that is still unset. */
function runsOnce(node: Node): boolean {
  if (!setsLasting(bodyOf(node))) return false;
  const sets = (block: Node, target: Node): boolean =>
    isLasting(target) &&
    mentions(block, (each) => each.type === 'AssignmentExpression' && textOf(each.left) === textOf(target));
  const isSetBy = (outer: Node): boolean =>
    outer.type === 'AssignmentExpression' && /^(\?\?|\|\|)=$/.test(outer.operator) && isLasting(outer.left);
  return (
    ancestors(node).some((outer) => bodyOf(outer) === bodyOf(node) && isSetBy(outer)) ||
    absencesAt(node).some(({ missing, block }) => sets(block, missing))
  );
}

/** Where the node gives a key its first value, as in `if (!carts.has(user)) carts.set(user, [])`. */
export function gapFilledAt(node: Node): { key: Node; value: Node } | undefined {
  const { call, name } = methodCall(node) ?? {};
  const { parent } = node;
  const assignment = parent?.type === 'AssignmentExpression' && parent.left === node ? parent : undefined;
  const isIndexed = node.type === 'MemberExpression' && node.computed && assignment;
  const [key, value = key] = isIndexed
    ? [node.property, assignment.right]
    : /^(set|add)$/.test(name ?? '')
      ? call!.arguments
      : [];
  if (!key || !value) return undefined;
  const { store } = keyedAccess(key)!;
  const isLookup = (expression: Node): boolean => {
    const source = firstValueOf(expression);
    return descendants(source).some((each) => {
      const read = textOf(each) === textOf(key) ? keyedAccess(each) : undefined;
      return read?.node === source && textOf(read.store) === textOf(store);
    });
  };
  const stored = definitionOf(value);
  const keepsOld =
    /^(\?\?|\|\|)=$/.test(assignment?.operator ?? '') ||
    (stored.type === 'LogicalExpression' && stored.operator !== '&&' && isLookup(stored.left));
  return keepsOld || absencesAt(node).some(({ missing }) => isLookup(missing)) ? { key, value } : undefined;
}

function firstValueOf(node: Node): Node {
  const declaration = variableOf(node)?.declaration;
  return unwrap(declaration?.type === 'VariableDeclarator' ? (declaration.init ?? node) : node);
}

/** What has to be unset for a node to run, and the block in which that holds. */
function absencesAt(node: Node): { missing: Node; block: Node }[] {
  const isEarlyExit = (statement: Node): statement is NodeOf<'IfStatement'> =>
    statement.type === 'IfStatement' &&
    statement.end <= node.start &&
    mentions(statement.consequent, ({ type }) => type === 'ReturnStatement');
  return ancestors(node).flatMap((outer) => {
    if (bodyOf(outer) !== bodyOf(node)) return [];
    if (outer.type === 'BlockStatement')
      return outer.body.filter(isEarlyExit).map(({ test }) => ({ missing: test as Node, block: outer as Node }));
    if (outer.type !== 'IfStatement' || !contains(outer.consequent, node)) return [];
    const { test, consequent: block } = outer;
    if (test.type === 'UnaryExpression' && test.operator === '!') return { missing: test.argument, block };
    const isUnset =
      test.type === 'BinaryExpression' &&
      test.operator.startsWith('==') &&
      /^(undefined|null)$/.test(textOf(test.right));
    return isUnset ? { missing: test.left, block } : [];
  });
}

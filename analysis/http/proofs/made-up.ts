// Ids, times, and snapshots of files or of changing data, that a build takes and handlers go on using.
import { changesWhileServing } from '../../asks/serving.js';
import { OF_ONE_REQUEST } from '../../catalog/http-exchange.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { changeAround } from '../../effects/mutation.js';
import { originOfOwner } from '../../effects/state.js';
import { sourcesOf } from '../../effects/trace-back.js';
import { Trace, type TraceOptions, type Use } from '../../effects/trace-forward.js';
import { isGivenByLibrary, propertyReadAt } from '../../flow/contents.js';
import { withCallees } from '../../flow/reach.js';
import { returnedExpressions } from '../../flow/returns.js';
import type { Node } from '../../syntax/nodes.js';
import { definitionOf, isVariable } from '../../syntax/scope.js';
import {
  callOf,
  contains,
  descendants,
  enclosingFunction,
  isInvocation,
  isWritten,
  methodCall,
  ownNodes,
  stringOf,
  textOf,
} from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { variableOf } from '../syntax.js';
import { readsWhatIsOnlyFilled } from './memos.js';
import type { ServerLife } from './server-life.js';

export function madeUpValuesIn(life: ServerLife): Fault[] {
  const { facts, built, served } = life;
  // That every request went by the clock, as a cache of tokens does, does not make what it found a time.
  const optionsFor = (node: Node): TraceOptions => ({
    returnsTo: (call) => built.executes(call),
    followsLookups: true,
    endsAt: keepsForHandlers,
    skipsChoice: () => !!life.always?.executes(node),
  });
  const isForHandlers = ({ node, entry }: Use): boolean =>
    (served.executes(entry) && !built.executes(entry)) || (built.executes(node) && keepsForHandlers(node.parent));
  return built.nodes
    .filter((node) => mayDiffer(life, node))
    .flatMap((read): Fault[] => {
      const call = read.type === 'MemberExpression' ? callOf(read) : undefined;
      const node = call ?? (read.parent.type === 'UpdateExpression' ? read.parent : read);
      // From the receiver, the trace also gets to the callback of a `forEach`.
      const sources = [
        node.type === 'RestElement' ? node.argument : node,
        ...(call ? [methodCall(call)?.object ?? call] : []),
      ];
      const isChance = callsWithTrait(facts, node, 'random');
      const matters = (use: Use): boolean => isForHandlers(use) || (isChance && picksTools(life, use));
      const isUsed = sources.some((source) => new Trace(facts, optionsFor(node)).reaches(source, matters));
      return isUsed ? [{ kind: 'made-up-in-server', node, liftedBy: ['resettable'] }] : [];
    });
}

function picksTools({ facts, built }: ServerLife, { node: { parent } }: Use): boolean {
  if (parent.type !== 'IfStatement' || !built.executes(parent)) return false;
  const steps = withCallees(facts, ownNodes(parent)).filter((each) => effectKindAt(facts, each) === 'register');
  // A branch that makes the server or its transport decides whether a session opens.
  return steps.length > 0 && !steps.some(({ type }) => type === 'NewExpression');
}

/** A bound argument, and the default of a tool's input. */
function keepsForHandlers(call: Node): boolean {
  return /^(bind|default|prefault)$/.test(methodCall(call)?.name ?? '');
}

function mayDiffer(life: ServerLife, node: Node): boolean {
  const { facts, built, served, always } = life;
  if (isOfOneRequest(life, node)) return true;
  if (callsWithTrait(facts, node, 'startsTimer') || isDelay(node)) return !served.executes(node);
  if (callsWithTrait(facts, node, 'clock') || callsWithTrait(facts, node, 'random')) {
    return effectKindAt(facts, node) !== 'pure';
  }
  // What every request looked up anyway is the caller's, not the session's, unless every request changes it too.
  if (always?.executes(node))
    return (
      !served.executes(node) &&
      life.changedEachTime.areReadAt(node, always) &&
      changeAround(node).type !== 'AssignmentExpression'
    );
  if (/^(read|query)$/.test(effectKindAt(facts, node))) {
    return !callsWithTrait(facts, node, 'sameInProcess') && !readsOwnFile(life, node);
  }
  if (node.type !== 'Identifier' && !propertyReadAt(node)) return false;
  // Of a helper that handlers run too, only what it returns can be left over from the build.
  if (served.executes(node) && !isReturned(node)) return false;
  if (isRequest(life, node.type === 'MemberExpression' ? node.object : node)) return false;
  const isChanged = changesWhileServing(facts).areReadAt(node, {
    owns: (owner) => built.executes(originOfOwner(owner)),
  });
  return isChanged && !readsWhatIsOnlyFilled(facts, node);
}

/** As in `new Promise((resolve) => setTimeout(resolve, 500))`. */
function isDelay(node: Node): boolean {
  const isTimer = (each: Node): boolean => each.type === 'Identifier' && each.name === 'setTimeout';
  return node.type === 'NewExpression' && textOf(node.callee) === 'Promise' && descendants(node).some(isTimer);
}

function isReturned(node: Node): boolean {
  const owner = enclosingFunction(node);
  return !!owner && returnedExpressions(owner).some((each) => contains(each, node));
}

/** An id or a port that a framework or a client gives each request. */
function isOfOneRequest({ facts, served }: ServerLife, node: Node): boolean {
  const read = methodCall(node) ?? propertyReadAt(node);
  if (!read || served.executes(node) || isWritten(node)) return false;
  const name = node.type === 'CallExpression' ? stringOf(node.arguments[0]) : read.name;
  const paths = OF_ONE_REQUEST.test(name ?? '') ? facts.valuesOf(read.object).filter(isGivenByLibrary) : [];
  return paths.some(({ path }) => name !== 'id' || path.endsWith('>'));
}

/** What a library passes to the route is new each time, and the first proof compares what the route writes to it. */
function isRequest({ facts }: ServerLife, node: Node): boolean {
  const values = variableOf(node)?.kind === 'parameter' ? facts.valuesOf(node) : [];
  return values.length > 0 && values.every((each) => each.kind === 'external' && /<\d+>$/.test(each.path));
}

/** A file beside the code is part of the program, as long as no handler writes files. */
function readsOwnFile({ facts, served }: ServerLife, read: Node): boolean {
  const path = isInvocation(read) ? read.arguments[0] : undefined;
  const parts = new Set<Node>(path ? [path] : []);
  for (const part of parts) {
    for (const node of descendants(part))
      if (node.type === 'Identifier' && isVariable(node)) parts.add(definitionOf(node));
  }
  const nodes = [...parts].flatMap(descendants);
  const isBesideCode = (node: Node): boolean =>
    node.type === 'MetaProperty' || (node.type === 'Identifier' && node.name === '__dirname');
  if (![...nodes, ...(path ? sourcesOf(facts, path).nodes : [])].some(isBesideCode)) return false;
  const isManifest = nodes.some((node) => stringOf(node)?.endsWith('package.json'));
  return isManifest || !served.nodes.some((node) => effectKindAt(facts, node) === 'write');
}

import type { Facts } from '../facts.js';
import { type Edge, type External, type Value } from '../flow/values.js';
import { nodesIn, runsTarget } from '../reach.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, isVariable } from '../syntax/scope.js';
import { type Body, bodyOf, isFunction, methodCall, unwrap } from '../syntax/tree.js';
import { type Conduct, conductOf } from './library-calls.js';
import { isInitialisation, type Mutation, mutationAt, originOf, rootOf, withContents } from './mutation.js';

/** Methods of strings, arrays, maps and promises that change nothing. Those that do are `mutationAt`'s. */
const BUILT_IN_METHOD =
  /^(at|charAt|charCodeAt|codePointAt|concat|endsWith|entries|every|exec|filter|find(Last)?(Index)?|flat(Map)?|forEach|get|has|hasOwnProperty|includes|(lastI|i)ndexOf|join|keys|localeCompare|map|match(All)?|normalize|pad(Start|End)|reduce(Right)?|repeat|replace(All)?|search|slice|some|split|startsWith|substr(ing)?|test|to[A-Z]\w+|trim\w*|valueOf|values|get(Time|UTC\w+|FullYear|Month|Date|Day|Hours|Minutes|Seconds)|is(File|Directory))$/;

/** One run of some code, with what it has made itself and so may change freely. */
export class Run {
  private readonly own = new Set<Node>();
  private readonly shared = new Set<Value>();

  /** @param nodes everything that the run may execute, through calls */
  constructor(
    private readonly facts: Facts,
    readonly nodes: Node[],
    private readonly entry?: Body,
  ) {
    for (const node of nodes) this.own.add(node);
    for (const node of nodes) {
      const isOuter = node.type === 'Identifier' && isVariable(node) && !this.declares(bindingOf(node));
      const isOuterThis = node.type === 'ThisExpression' && entry !== undefined && bodyOf(node) === entry;
      if (isOuter || isOuterThis) withContents(facts.valuesOf(node), this.shared);
    }
  }

  declares(binding: Binding | undefined): boolean {
    return binding !== undefined && this.own.has(binding.identifier);
  }

  made(value: Value): boolean {
    const origin = originOf(value);
    return origin !== undefined && this.own.has(origin) && !this.shared.has(value);
  }

  /** Whether the node changes something that outlives the run. */
  changesShared(node: Node): boolean {
    const mutation = mutationAt(this.facts, node);
    if (!mutation || isInitialisation(mutation)) return false;
    if (!mutation.target) return !this.declares(mutation.binding);
    const isOwn = (value: Value): boolean => (value.kind === 'data' ? this.ownsData(mutation) : this.made(value));
    return !mutation.values.length || !mutation.values.every(isOwn);
  }

  /** Plain data has no identity, so it goes by the variable: the request's arguments, or a built-in's fresh result. */
  private ownsData({ target }: Mutation): boolean {
    const root = rootOf(definitionOf(rootOf(target!)));
    if (root.type === 'Identifier') return bindingOf(root)?.declaration === this.entry;
    const method = methodCall(root);
    const isFresh = method !== undefined && !/^(get|at|find\w*|pop|shift)$/.test(method.name);
    return isFresh && this.own.has(root) && !this.facts.flow.edgesFrom(root).some(({ how }) => how === 'call');
  }
}

/** What a call does besides running the project's own functions, which are judged by their bodies. */
export function conductAt(facts: Facts, node: Node): Conduct {
  if (node.type === 'TaggedTemplateExpression') return worstOf(facts.valuesOf(node.tag), undefined);
  if (node.type === 'ImportExpression') return 'unknown';
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return 'pure';
  const callee = unwrap(node.callee);
  if (callee.type === 'Super') return conductOfParents(facts, node);
  const method = methodCall(node);
  if (method && /^(then|catch|finally|bind)$/.test(method.name)) return worstOf(callbacksOf(facts, node), node);
  const isIndirect = method && /^(call|apply)$/.test(method.name) && !facts.valuesOf(callee).length;
  const callees = facts.valuesOf(isIndirect ? method.object : callee);
  if (method && !isIndirect) {
    const receivers = facts.valuesOf(method.object);
    const isPlain = (value: Value): boolean => /^(data|constant|list|map)$/.test(value.kind);
    const isKnown = BUILT_IN_METHOD.test(method.name) || mutationAt(facts, node) !== undefined;
    if (receivers.some(isPlain) && !isKnown) return 'unknown';
    const others = callees.filter(({ kind }) => kind !== 'data');
    if (isKnown && receivers.length && !others.length) return worstOf(callbacksOf(facts, node), undefined, 'pure');
    return worstOf(others, node);
  }
  return worstOf(callees, node);
}

/** Library functions that are passed where a built-in will call them, as in `paths.forEach(unlinkSync)`. */
function callbacksOf(facts: Facts, call: Invocation): Value[] {
  const method = methodCall(call)!;
  const takesCallback = /^(then|catch|finally|every|filter|find\w*|flatMap|forEach|map|reduce\w*|some|sort)$/;
  const passed = takesCallback.test(method.name) ? call.arguments.slice(0, method.name === 'then' ? 2 : 1) : [];
  return [{ kind: 'bound' } as Value, ...passed.flatMap((argument) => facts.valuesOf(argument))];
}

function conductOfParents(facts: Facts, call: Node): Conduct {
  const owner = bodyOf(call).parent.parent.parent;
  return 'superClass' in owner && owner.superClass ? worstOf(facts.valuesOf(owner.superClass), undefined) : 'unknown';
}

const SEVERITY: Conduct[] = ['pure', 'log', 'setup', 'read', 'unknown', 'write'];

function worstOf(callees: readonly Value[], call: Invocation | undefined, ofNone: Conduct = 'unknown'): Conduct {
  const conducts = callees.map((callee): Conduct => {
    if (callee.kind === 'external') return conductOfLibrary(callee, call);
    return /^(function|class|bound|type)$/.test(callee.kind) ? 'pure' : 'unknown';
  });
  return SEVERITY.findLast((conduct) => conducts.includes(conduct)) ?? ofNone;
}

/** A read that is not itself a call in the source has no place where its result could be recorded. */
function conductOfLibrary(callee: External, call: Invocation | undefined): Conduct {
  const conduct = conductOf(callee, call);
  const isDirect =
    call && !/^(then|catch|finally)$/.test(methodCall(call)?.name ?? '') && !call.arguments.some(isFunction);
  return conduct === 'read' && !isDirect ? 'unknown' : conduct;
}

/** These nodes and those of every body that they run. */
export function withCallees(facts: Facts, nodes: Node[], follows: (edge: Edge) => boolean = () => true): Node[] {
  const all = [...nodes];
  const seen = new Set<Body>();
  for (const node of all) {
    for (const edge of facts.flow.edgesFrom(node)) {
      if (seen.has(edge.target) || !runsTarget(facts, edge) || !follows(edge)) continue;
      seen.add(edge.target);
      for (const inner of nodesIn(edge.target)) all.push(inner);
    }
  }
  return all;
}

/**
 * The first node, through calls, that may change something which these nodes did not make.
 * `nodes` is every node that runs, as `ownNodes` gives them. Setting up SDK objects, reads and logs are no effects.
 */
export function firstEffectIn(facts: Facts, nodes: Node[]): Node | undefined {
  const run = new Run(facts, withCallees(facts, nodes));
  return run.nodes.find((node) => run.changesShared(node) || /^(write|unknown)$/.test(conductAt(facts, node)));
}

// The flow merges all calls of a function, so a wrapper that every tool goes through would seem to run them all.
// A frame remembers which function each parameter was given, and so tells such calls apart.
import type { Facts } from '../../flow/facts.js';
import { RETURNS_ITS_ARGUMENT } from '../../catalog/flow-libraries.js';
import { runsTarget } from '../../flow/reach.js';
import { returnedExpressions } from '../../flow/returns.js';
import { type Edge, isExternal, RUNTIME } from '../../flow/values.js';
import { isCoroutineCall } from '../../syntax/compiled.js';
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, isReassigned } from '../../syntax/scope.js';
import { type Body, contains, isFunction, methodCall } from '../../syntax/tree.js';

/** The call that a function was entered by, and where that call's own names lead. */
export interface Scope {
  target: FunctionNode;
  args: Node[];
  caller: Scope | undefined;
  /** That of the function which the target is written in. */
  outer: Scope | undefined;
  depth: number;
}

export interface Frame {
  body: Body;
  scope: Scope | undefined;
}

export interface Entered {
  edge: Edge;
  frame: Frame;
}

/** Wrappers nest only so far. Past this, and so in recursion, the merged view is used. */
const DEEPEST = 8;

export class Frames {
  private readonly plain = new Map<Body, Frame>();
  private readonly entered = new Map<Frame, Map<Node, Entered[]>>();

  constructor(private readonly facts: Facts) {}

  of(body: Body, scope?: Scope): Frame {
    if (scope) return { body, scope };
    if (!this.plain.has(body)) this.plain.set(body, { body, scope });
    return this.plain.get(body)!;
  }

  /** The frames that a site in a frame starts. */
  enteredAt(frame: Frame, site: Node): Entered[] {
    const edges = this.facts.flow.edgesFrom(site);
    if (!edges.length) return [];
    if (!this.entered.has(frame)) this.entered.set(frame, new Map());
    const known = this.entered.get(frame)!;
    if (!known.has(site)) known.set(site, this.enter(frame, site, edges));
    return known.get(site)!;
  }

  /** The functions that an expression is, each with the scope that it was made in. Undefined where only the flow knows. */
  closuresOf(expression: Node, scope: Scope | undefined, budget: number = DEEPEST * 2): Frame[] | undefined {
    const node = definitionOf(expression);
    if (budget === 0) return undefined;
    if (isFunction(node)) return [this.of(node, scopeAround(node, scope))];
    const given = node.type === 'Identifier' ? argumentFor(bindingOf(node), scope) : undefined;
    if (given)
      return this.closuresOf(given.argument, given.scope, budget - 1) ?? this.merged(given.argument, given.scope);
    if (node.type !== 'CallExpression') return undefined;
    if (node.arguments[0] && isRuntimeCall(this.facts, node, RETURNS_ITS_ARGUMENT)) {
      return this.closuresOf(node.arguments[0], scope, budget - 1) ?? this.merged(node.arguments[0], scope);
    }
    const [factory, ...others] = this.facts.flow.edgesFrom(node);
    if (factory?.how !== 'call' || others.length || !isFunction(factory.target)) return undefined;
    const made = this.closuresOf(node.callee, scope, budget - 1)?.[0]?.scope;
    const inner = this.bind(factory.target, node.arguments, scope, made);
    const returned = returnedExpressions(factory.target).map((each) => this.closuresOf(each, inner, budget - 1));
    return returned.every((frames) => frames !== undefined) ? returned.flat() : undefined;
  }

  /** The scope inside a function, for one call of it. */
  bind(target: FunctionNode, args: Node[], caller: Scope | undefined, outer: Scope | undefined): Scope | undefined {
    const depth = Math.max(caller?.depth ?? 0, outer?.depth ?? 0) + 1;
    const passesFunction = args.some((each) => this.facts.valuesOf(each).some(({ kind }) => kind === 'function'));
    if (!passesFunction || args.some(({ type }) => type === 'SpreadElement')) return outer;
    return depth > DEEPEST ? undefined : { target, args, caller, outer, depth };
  }

  private merged(node: Node, scope: Scope | undefined): Frame[] | undefined {
    const values = this.facts.valuesOf(node);
    if (values.some(({ kind }) => kind !== 'function' && kind !== 'data')) return undefined;
    return values.flatMap((value) =>
      value.kind === 'function' ? this.of(value.node, scopeAround(value.node, scope)) : [],
    );
  }

  private enter({ scope }: Frame, site: Node, edges: readonly Edge[]): Entered[] {
    const call = site.type === 'CallExpression' ? site : undefined;
    const closures = call && this.closuresOf(call.callee, scope);
    const isIndirect = /^(call|apply)$/.test(methodCall(site)?.name ?? '') || isCoroutineCall(site);
    return edges.flatMap((edge): Entered[] => {
      if (!runsTarget(this.facts, edge)) return [];
      const { target, how } = edge;
      const isDirect = how === 'call' && call && isFunction(target) && !isIndirect;
      if (!isDirect || this.facts.valuesOf(call.callee).some(({ kind }) => kind === 'bound'))
        return [{ edge, frame: this.of(target, scopeAround(target, scope)) }];
      const made = closures?.filter(({ body }) => body === target) ?? [{ scope: scopeAround(target, scope) }];
      return made.map((closure) => ({
        edge,
        frame: this.of(target, this.bind(target, call.arguments, scope, closure.scope)),
      }));
    });
  }
}

export function isRuntimeCall(facts: Facts, node: Node, name: string | RegExp): boolean {
  return node.type === 'CallExpression' && facts.valuesOf(node.callee).some((each) => isExternal(each, RUNTIME, name));
}

function scopeAround(node: Node, scope: Scope | undefined): Scope | undefined {
  let at = scope;
  while (at && (at.target === node || !contains(at.target, node))) at = at.outer;
  return at;
}

export function argumentFor(
  binding: Binding | undefined,
  scope: Scope | undefined,
): { argument: Node; scope: Scope | undefined } | undefined {
  if (binding?.kind !== 'parameter' || isReassigned(binding)) return undefined;
  let at = scope;
  while (at && at.target !== binding.declaration) at = at.outer;
  const parameters = at?.target.params.filter((each) => !(each.type === 'Identifier' && each.name === 'this'));
  const argument = at?.args[parameters!.indexOf(binding.identifier)];
  return argument && { argument, scope: at!.caller };
}

import type { Ask } from './asks.js';
import { withContents } from './effects/mutation.js';
import { derive, type Facts } from './facts.js';
import { type Handler, handlersOf } from './handlers.js';
import { CARRIES_INPUT } from './protocol.js';
import { judgeReplay, type Obstacle, type Replay } from './replay.js';
import { argumentFor, type Frame, isReplayableCall, type Scope } from './routes/frames.js';
import { askingBodiesOf, framesOf, type Hop, hopsFrom, type Route, routesAlong } from './routes/routes.js';
import type { Node } from './syntax/nodes.js';
import { bindingOf, definitionOf } from './syntax/scope.js';
import {
  descendants,
  enclosingFunction,
  isFunction,
  nameOf,
  propertyOf,
  stringOf,
  unwrap,
  withWrappers,
} from './syntax/tree.js';

/** A tool, prompt or resource that may ask. A helper that registers many gives one for each. */
export interface AskingHandler {
  handler: Handler;
  name: string;
  routes: Route[];
  asks: Ask[];
  replay: Replay;
  /** What `replayable` goes around. */
  expression: Node;
  /** Whether it is there already. */
  isMarked: boolean;
  /** Why it has to be held. */
  obstacle: Obstacle | undefined;
}

/** One function that a registration may be given. */
export interface Variant {
  handler: Handler;
  name: string;
  frame: Frame;
  expression: Node;
  hops: Map<Frame, Hop[]>;
}

/** Those of every handler that leads to an ask, whatever its method. */
export const askingVariantsOf = derive((facts): Variant[] =>
  handlersOf(facts)
    .filter(({ bodies }) => bodies.some((body) => askingBodiesOf(facts).has(body)))
    .flatMap((handler) => variantsOf(facts, handler))
    .filter(({ hops }) => hops.size > 0),
);

export const askingHandlersOf = derive((facts): AskingHandler[] => {
  const variants = askingVariantsOf(facts).filter(({ handler }) => CARRIES_INPUT.has(handler.method));
  const judged = variants.map((variant): AskingHandler => {
    const { handler, name, expression, hops } = variant;
    const routes = routesAlong(hops);
    const replay = judgeReplay(facts, hops, schemaFunctionsOf(facts, handler));
    const wrapper = hiddenWrapperOf(facts, variant);
    if (wrapper) replay.obstacles.unshift({ node: wrapper, kind: 'wrapped' });
    const isMarked = [expression, handler.expression, variant.frame.body].some((node) =>
      isMarkedReplayable(facts, node),
    );
    const obstacle = isMarked ? undefined : replay.obstacles[0];
    return {
      handler,
      name,
      routes,
      asks: [...new Set(routes.map(({ ask }) => ask))],
      replay,
      expression,
      isMarked,
      obstacle,
    };
  });
  // `replayable` marks whichever request gets to it, so no held request may pass through it.
  for (const [index, each] of judged.entries()) {
    const passesThrough = (other: AskingHandler, at: number): boolean => {
      if (!other.obstacle) return false;
      if (other.expression === each.expression) return true;
      const marked = facts.valuesOf(each.expression).flatMap((value) => (value.kind === 'function' ? value.node : []));
      return (
        each.expression !== each.handler.expression &&
        [...variants[at]!.hops.keys()].some(({ body }) => marked.includes(body as never))
      );
    };
    if (!each.obstacle && !each.isMarked && judged.some((other, at) => at !== index && passesThrough(other, at))) {
      each.obstacle = { node: each.expression, kind: 'wrapped' };
    }
  }
  return judged;
});

function variantsOf(facts: Facts, handler: Handler): Variant[] {
  const frames = framesOf(facts);
  const variant = (frame: Frame, expression: Node, name: string | undefined): Variant => {
    return { handler, frame, expression, name: name ?? handler.name, hops: hopsFrom(facts, frame) };
  };
  const byCall = scopesOfHelper(facts, handler).map((scope) => {
    const closures = frames.closuresOf(handler.expression, scope);
    const given = scope.args.filter((each) => facts.valuesOf(each).some(({ kind }) => kind === 'function'));
    const label = definitionOf(handler.site.arguments[0]!);
    const named = label.type === 'Identifier' ? argumentFor(bindingOf(label), scope)?.argument : undefined;
    return given.length === 1
      ? closures?.map((frame) => variant(frame, given[0]!, named && stringOf(definitionOf(named))))
      : undefined;
  });
  if (byCall.length && byCall.every((variants) => variants !== undefined)) return byCall.flat();

  const closures = frames.closuresOf(handler.expression, undefined) ?? handler.bodies.map((body) => frames.of(body));
  return closures.map((frame) => {
    if (closures.length === 1) return variant(frame, handler.expression, undefined);
    const { body } = frame;
    const isLiteral = isFunction(body) && body.parent.type === 'Property' && !body.parent.method;
    return variant(frame, isLiteral ? body : handler.expression, nameInRegistry(body));
  });
}

/** Where the registration is in a helper that takes the handler, one scope for each call of that helper. */
function scopesOfHelper(facts: Facts, { site, expression }: Handler): Scope[] {
  const helper = enclosingFunction(site);
  const isItsFunction = (node: Node): boolean =>
    node.type === 'Identifier' &&
    bindingOf(node)?.kind === 'parameter' &&
    bindingOf(node)!.declaration === helper &&
    facts.valuesOf(node).some(({ kind }) => kind === 'function');
  if (!helper || !descendants(definitionOf(expression)).some(isItsFunction)) return [];
  const scopes = facts.flow.edgesTo(helper).map(({ site: call, how }) => {
    const isCall = how === 'call' && call.type === 'CallExpression';
    return isCall ? framesOf(facts).bind(helper, call.arguments, undefined, undefined) : undefined;
  });
  return scopes.every((scope) => scope !== undefined) ? scopes : [];
}

function nameInRegistry(body: Node): string | undefined {
  const entry = body.parent?.parent;
  return (entry?.type === 'ObjectExpression' && stringOf(propertyOf(entry, 'name')?.value)) || nameOf(body);
}

function isMarkedReplayable(facts: Facts, node: Node): boolean {
  return isReplayableCall(facts, definitionOf(node)) || isReplayableCall(facts, withWrappers(node).parent ?? node);
}

/** Code that the request goes through before the handler, and that the walk from the handler does not see. */
function hiddenWrapperOf(facts: Facts, { handler, expression }: Variant): Node | undefined {
  const { site, servers, method } = handler;
  const isPatched = facts.flow.edgesFrom(site).some(({ how }) => how === 'call');
  const isWrapped = facts.valuesOf(handler.expression).some(({ kind }) => kind === 'external' || kind === 'unknown');
  if (isPatched || isWrapped || expression.type === 'SpreadElement' || hasOpenType(expression))
    return handler.expression;
  const isLowLevel = (each: Handler): boolean => facts.sdkValuesOf(each.site.callee, /Handler$/).length > 0;
  const interceptor = handlersOf(facts).find((other) => {
    return (
      other.method === method &&
      isLowLevel(other) &&
      !isLowLevel(handler) &&
      other.servers.some((each) => servers.includes(each))
    );
  });
  return interceptor?.site ?? facts.sdkCalls(/^Server\(\)\.use$/)[0]?.site;
}

/** `replayable` cannot keep the type of a callback that still depends on a type parameter. */
function hasOpenType(expression: Node): boolean {
  return !isFunction(unwrap(expression)) && enclosingFunction(expression)?.typeParameters != null;
}

/** The transforms, refinements and defaults in a registration's schemas, which run again in every round. */
function schemaFunctionsOf(facts: Facts, { site }: Handler): Frame[] {
  const expressions = new Set<Node>(site.arguments.slice(1, -1));
  const frames: Frame[] = [];
  for (const expression of expressions) {
    for (const value of withContents(facts.valuesOf(expression))) {
      if (value.kind !== 'external' || !value.site || !value.module.startsWith('zod')) continue;
      for (const node of descendants(value.site)) {
        if (node.type === 'Identifier') expressions.add(node);
        for (const { target, how } of facts.flow.edgesFrom(node))
          if (how === 'library') frames.push(framesOf(facts).of(target));
      }
    }
  }
  return [...new Set(frames)];
}

// One registration, in a helper or a loop, may stand for many tools. Each is judged on its own.
import { derive, type Facts } from '../../flow/facts.js';
import { type Handler, handlersOf } from '../../server/handlers.js';
import type { Node } from '../../syntax/nodes.js';
import { bindingOf, definitionOf } from '../../syntax/scope.js';
import { descendants, enclosingFunction, isFunction, keyOf, nameOf, propertyOf, stringOf } from '../../syntax/tree.js';
import { argumentFor, type Frame, isRuntimeCall, type Scope } from './frames.js';
import { askingBodiesOf, framesOf, type Hop, hopsFrom } from './call-paths.js';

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
    .flatMap((handler) => [...variantsOf(facts, handler), ...replacementsOf(facts, handler)])
    .filter(({ hops }) => hops.size > 0),
);

/** The functions that are later assigned to the registered tool or prompt, in place of its handler. */
function replacementsOf(facts: Facts, handler: Handler): Variant[] {
  const edges = facts.flow.edgesFrom(handler.site).filter(({ via }) => via?.path.startsWith('Registered'));
  return [...new Set(edges.map(({ target }) => target))].map((body) => {
    const frame = framesOf(facts).of(body);
    return { handler, frame, expression: handler.expression, name: handler.name, hops: hopsFrom(facts, frame) };
  });
}

function variantsOf(facts: Facts, handler: Handler): Variant[] {
  const frames = framesOf(facts);
  const variant = (frame: Frame, expression: Node, name: string | undefined): Variant => {
    return {
      handler,
      frame,
      expression,
      name: name ?? textBehind(facts, handler.site.arguments[0]) ?? handler.name,
      hops: hopsFrom(facts, frame),
    };
  };
  const byCall = scopesOfHelper(facts, handler).map((scope) => {
    const closures = frames.closuresOf(handler.expression, scope);
    const given = scope.args.filter((each) => facts.valuesOf(each).some(({ kind }) => kind === 'function'));
    const label = definitionOf(handler.site.arguments[0]!);
    const named = label.type === 'Identifier' ? argumentFor(bindingOf(label), scope)?.argument : undefined;
    return given.length === 1
      ? closures?.map((frame) => variant(frame, given[0]!, textBehind(facts, named)))
      : undefined;
  });
  if (byCall.length && byCall.every((variants) => variants !== undefined)) return byCall.flat();

  const closures = frames.closuresOf(handler.expression, undefined) ?? handler.bodies.map((body) => frames.of(body));
  return closures.map((frame) => {
    if (closures.length === 1) return variant(frame, handler.expression, undefined);
    const { body } = frame;
    const isLiteral = isFunction(body) && body.parent.type === 'Property' && !body.parent.method;
    return variant(frame, isLiteral ? body : handler.expression, nameInRegistry(facts, body));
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

/** A string, or an entry of a table of names such as `TOOLS.list`. */
function textBehind(facts: Facts, expression: Node | undefined): string | undefined {
  const node = expression && definitionOf(expression);
  if (node?.type !== 'MemberExpression') return stringOf(node);
  const [table, ...others] = facts.valuesOf(node.object);
  const literal = table?.kind === 'object' && !others.length ? table.node : undefined;
  return literal?.type === 'ObjectExpression' ? stringOf(propertyOf(literal, keyOf(node) ?? '')?.value) : undefined;
}

function nameInRegistry(facts: Facts, body: Node): string | undefined {
  const value = isRuntimeCall(facts, body.parent, 'replayable') ? body.parent : body;
  const entry = value.parent.parent;
  return (entry?.type === 'ObjectExpression' && stringOf(propertyOf(entry, 'name')?.value)) || nameOf(value);
}

// What a call does besides running the project's own functions, which are judged by their bodies.
import { CALLBACK_POSITIONS, CHANGING_METHODS, READING_METHODS } from '../catalog/language.js';
import { EFFECT_KINDS, type EffectKind, type Trait } from '../catalog/library.js';
import { effectKindOf, hasTrait } from '../catalog/lookup.js';
import { SDK } from '../catalog/modules.js';
import { derive, type Facts } from '../flow/facts.js';
import { schemaCallbacksOf, schemaParsedAt } from '../flow/hidden-calls.js';
import { type External, isExternal, type Value } from '../flow/values.js';
import { isCoroutineCall } from '../syntax/compiled.js';
import type { ClassNode, Invocation, Node } from '../syntax/nodes.js';
import { closest, isClass, methodCall, textOf, unwrap } from '../syntax/tree.js';
import { effectKindByArguments } from './arguments.js';
import { isReadingMethod } from './built-ins.js';
import { runsKeptQuery } from './kept-queries.js';
import { logsOnlyToFiles } from './log-files.js';
import { borrowsChangingMethod } from './mutation.js';

const worstOf = (kinds: EffectKind[]): EffectKind => EFFECT_KINDS.findLast((each) => kinds.includes(each)) ?? 'unknown';
const isPlain = ({ kind }: Value): boolean => /^(data|constant|list|map)$/.test(kind);

const knownKinds = derive(() => new Map<Node, EffectKind>());

export function effectKindAt(facts: Facts, node: Node): EffectKind {
  switch (node.type) {
    case 'TaggedTemplateExpression':
      return kindOfCallees(facts, facts.valuesOf(node.tag));
    case 'AwaitExpression':
      return runsKeptQuery(facts, node) ? 'unknown' : 'pure';
    case 'ImportExpression':
      // A module loads once.
      return 'setup';
    case 'CallExpression':
    case 'NewExpression': {
      const known = knownKinds(facts);
      if (!known.has(node))
        known.set(node, worstOf([kindOfCall(facts, node), kindOfCallbacks(facts, callbacksOf(facts, node))]));
      return known.get(node)!;
    }
    default:
      return 'pure';
  }
}

/** Whether the node calls a library, and the catalog says this of all that it may call. */
export function callsWithTrait(facts: Facts, node: Node, trait: Trait): boolean {
  const callees = 'callee' in node ? facts.valuesOf(node.callee) : [];
  return callees.length > 0 && callees.every((each) => each.kind === 'external' && hasTrait(each, trait));
}

/** As in `paths.forEach(unlinkSync)`. No call in the source stands for these, so a result cannot be recorded. */
export function kindOfCallbacks(facts: Facts, callbacks: readonly Value[]): EffectKind {
  const callable = callbacks.filter((value) => !isPlain(value) && value.kind !== 'object');
  return callable.length ? kindOfCallees(facts, callable) : 'pure';
}

function callbacksOf(facts: Facts, call: Invocation): readonly Value[] {
  const name = methodCall(call)?.name ?? textOf(call.callee);
  const positions = CALLBACK_POSITIONS.get(name);
  if (!positions) return schemaCallbacksOf(facts, schemaParsedAt(call));
  if (facts.flow.edgesFrom(call).some(({ how }) => how === 'call')) return [];
  const passed = positions
    .flatMap((position) => call.arguments[position] ?? [])
    .flatMap((each) => facts.valuesOf(each));
  // A replacement is more often text than a function.
  const isText = (value: Value): boolean =>
    value.kind === 'unknown' || (value.kind === 'external' && (!!value.site || value.path.startsWith('process.')));
  return /^(replace|from)/.test(name) ? passed.filter((value) => !isText(value)) : passed;
}

function kindOfCall(facts: Facts, call: Invocation): EffectKind {
  const callee = unwrap(call.callee);
  if (callee.type === 'Super') return kindOfParent(facts, closest(call, isClass)!);
  if (isCoroutineCall(call) || isRequire(call)) return 'pure';
  // What `using` disposes of is not followed.
  if (isDisposed(call)) return 'unknown';
  const callees = facts.valuesOf(callee);
  const method = methodCall(call);
  if (!method) {
    // `require` gives the module's own object beside what `module.exports` is set to.
    const callable = callees.filter((each) => each.kind !== 'object' || each.node.type !== 'Program');
    return kindOfCallees(facts, callable.length ? callable : callees, call);
  }

  const receivers = facts.valuesOf(method.object);
  // Whoever calls the result changes the receiver, where no mutation shows.
  if (method.name === 'bind' && borrowsChangingMethod(call) && !receivers.some(({ kind }) => kind === 'function'))
    return 'unknown';
  if (runsKeptQuery(facts, call)) return 'unknown';
  if (/^(then|catch|finally)$/.test(method.name) || isFunctionBind(facts, call)) return 'pure';
  if (/^(call|apply)$/.test(method.name) && !callees.length) return kindOfCallees(facts, receivers);
  const isBuiltIn = READING_METHODS.has(method.name) || CHANGING_METHODS.has(method.name);
  // The flow looks for a subclass's own field in the SDK's class too.
  const isInherited = (callee: Value): boolean =>
    isBuiltIn && isExternal(callee, SDK) && receivers.some(({ kind }) => kind === 'list' || kind === 'map');
  const others = callees.filter((each) => each.kind !== 'data' && !isInherited(each));
  let kind: EffectKind;
  if (receivers.some(isPlain) && !isBuiltIn) kind = 'unknown';
  else if (others.length) kind = kindOfCallees(facts, others, call);
  // The flow follows the SDK's values only so far.
  else if (receivers.length && receivers.every((each) => isExternal(each, SDK))) {
    kind = worstOf(receivers.map(({ path }) => effectKindOf({ module: SDK, path: `${path}.${method.name}` })));
  }
  // An object that lacks the method is known by its type alone, and may be anything that fits.
  else kind = receivers.length && receivers.every((each) => isPlain(each) || isInherited(each)) ? 'pure' : 'unknown';
  return kind === 'unknown' && isReadingMethod(facts, call) ? 'pure' : kind;
}

function isDisposed({ parent }: Node): boolean {
  const declaration = (parent.type === 'AwaitExpression' ? parent.parent : parent).parent;
  return declaration?.type === 'VariableDeclaration' && declaration.kind.endsWith('using');
}

/** The flow takes it for an import. */
function isRequire({ callee, arguments: [name] }: Invocation): boolean {
  return callee.type === 'Identifier' && callee.name === 'require' && name?.type === 'Literal';
}

/** Libraries have methods named `bind` too, for sockets and directories. */
function isFunctionBind(facts: Facts, call: Invocation): boolean {
  const method = methodCall(call);
  if (method?.name !== 'bind') return false;
  const target = unwrap(method.object);
  const [self] = call.arguments;
  if (self && target.type === 'MemberExpression' && textOf(unwrap(self)) === textOf(unwrap(target.object))) return true;
  const isUnbound = self !== undefined && /^(null|undefined|this)$/.test(textOf(self));
  const isFunction = (value: Value): boolean => /^(function|bound)$/.test(value.kind) || isExternal(value, SDK);
  return isUnbound || facts.valuesOf(target).every(isFunction);
}

function kindOfParent(facts: Facts, { superClass }: ClassNode, seen?: Set<Value>): EffectKind {
  return superClass ? kindOfCallees(facts, facts.valuesOf(superClass), undefined, seen) : 'pure';
}

/** @param call the place where the result could be recorded, if it calls these directly */
function kindOfCallees(
  facts: Facts,
  callees: readonly Value[],
  call?: Invocation,
  seen = new Set<Value>(),
): EffectKind {
  return worstOf(
    callees.map((callee): EffectKind => {
      if (seen.has(callee)) return 'pure';
      switch (callee.kind) {
        case 'external':
          return kindOfLibraryCall(facts, callee, call);
        case 'bound':
          return kindOfCallees(facts, callee.target.values, undefined, seen.add(callee));
        case 'class':
          return kindOfParent(facts, callee.node, seen.add(callee));
        case 'function':
          return decoratorsOf(callee.node).length ? 'unknown' : 'pure';
        default:
          return callee.kind === 'type' ? 'pure' : 'unknown';
      }
    }),
  );
}

/** A decorator may put anything in a method's place. */
export function decoratorsOf({ parent }: Node): Node[] {
  return parent?.type === 'MethodDefinition' || parent?.type === 'PropertyDefinition' ? parent.decorators : [];
}

function kindOfLibraryCall(facts: Facts, callee: External, call: Invocation | undefined): EffectKind {
  const kind = effectKindByArguments(facts, callee, call) ?? effectKindOf(callee);
  if (kind === 'log' && logsOnlyToFiles(facts, callee)) return 'unknown';
  const takesCallback = call?.arguments.some((each) => facts.valuesOf(each).some(({ kind }) => kind === 'function'));
  return kind === 'read' && (!call || takesCallback) ? 'query' : kind;
}

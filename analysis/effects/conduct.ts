// What a call does besides running the project's own functions, which are judged by their bodies.
import type { Facts } from '../flow/facts.js';
import { type External, SDK, type Value } from '../flow/values.js';
import { isCoroutineCall } from '../asks/call-paths/compiled.js';
import type { ClassNode, Invocation, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf } from '../syntax/scope.js';
import { closest, isClass, methodCall, textOf, unwrap } from '../syntax/tree.js';
import { schemaCallbacksOf, schemaParsedAt } from './hidden-calls.js';
import { type Conduct, conductOf, NOTIFIES } from './library-calls.js';
import { mutationAt } from './mutation.js';

/** Methods of plain data, and of what `once` gives back, that change nothing. Those that do are `mutationAt`'s. */
const BUILT_IN_METHOD = new RegExp(
  `^(${[
    'at|char(Code)?At|codePointAt|concat|(starts|ends)With|includes|(lastI|i)ndexOf|localeCompare|match(All)?|normalize',
    'pad(Start|End)|repeat|replace(All)?|search|slice|split|substr(ing)?|trim\\w*|to[A-Z]\\w+|exec|test',
    'entries|every|filter|find(Last)?(Index)?|flat(Map)?|forEach|get|has|join|keys|map|reduce(Right)?|some|values|with',
    'get(UTC)?(Time|FullYear|Month|Date|Day|Hours|Minutes|Seconds|Milliseconds|TimezoneOffset)',
    'is(File|Directory|SymbolicLink)|json|text|arrayBuffer|subarray|equals',
  ].join('|')})$`,
);
const METHOD_OF_EVERY_OBJECT = /^(toString|toLocaleString|valueOf|hasOwnProperty)$/;
const GIVES_TEXT = /^(replace(All)?|trim\w*|slice|substring|to(Lower|Upper)Case|normalize|pad(Start|End))$/;
/** Built-ins that call an argument, with its positions. */
const CALLBACK_POSITIONS: [name: RegExp, positions: number[]][] = [
  [/^(Promise|catch|finally|every|filter|find\w*|flatMap|forEach|map|reduce\w*|some|sort|toSorted)$/, [0]],
  [/^(from|groupBy|replace|replaceAll)$/, [1]],
  [/^then$/, [0, 1]],
];
const SEVERITY: Conduct[] = ['pure', 'log', 'setup', 'read', 'unknown', 'write'];

const worstOf = (conducts: Conduct[]): Conduct => SEVERITY.findLast((each) => conducts.includes(each)) ?? 'unknown';
const isPlain = ({ kind }: Value): boolean => /^(data|constant|list|map)$/.test(kind);

export function conductAt(facts: Facts, node: Node): Conduct {
  switch (node.type) {
    case 'TaggedTemplateExpression':
      return conductOfCallees(facts, facts.valuesOf(node.tag));
    case 'ImportExpression':
      return 'unknown';
    case 'CallExpression':
    case 'NewExpression':
      return worstOf([conductOfCall(facts, node), conductOfCallbacks(facts, callbacksOf(facts, node))]);
    default:
      return 'pure';
  }
}

/** As in `paths.forEach(unlinkSync)`. No call in the source stands for these, so a result cannot be recorded. */
export function conductOfCallbacks(facts: Facts, callbacks: readonly Value[]): Conduct {
  const callable = callbacks.filter((value) => !isPlain(value) && value.kind !== 'object');
  return callable.length ? conductOfCallees(facts, callable) : 'pure';
}

function callbacksOf(facts: Facts, call: Invocation): readonly Value[] {
  const name = methodCall(call)?.name ?? textOf(call.callee);
  const [, positions] = CALLBACK_POSITIONS.find(([names]) => names.test(name)) ?? [];
  if (!positions) return schemaCallbacksOf(facts, schemaParsedAt(call));
  if (facts.flow.edgesFrom(call).some(({ how }) => how === 'call')) return [];
  const passed = positions
    .flatMap((position) => call.arguments[position] ?? [])
    .flatMap((each) => facts.valuesOf(each));
  // A replacement is more often text than a function.
  const isText = (value: Value): boolean => value.kind === 'unknown' || (value.kind === 'external' && !!value.site);
  return name.startsWith('replace') ? passed.filter((value) => !isText(value)) : passed;
}

function conductOfCall(facts: Facts, call: Invocation): Conduct {
  const callee = unwrap(call.callee);
  if (callee.type === 'Super') return conductOfParent(facts, closest(call, isClass)!);
  if (isCoroutineCall(call)) return 'pure';
  const callees = facts.valuesOf(callee);
  const method = methodCall(call);
  if (!method) return conductOfCallees(facts, callees, call);

  const receivers = facts.valuesOf(method.object);
  if (/^(then|catch|finally)$/.test(method.name) || isFunctionBind(facts, call)) return 'pure';
  if (/^(call|apply)$/.test(method.name) && !callees.length) return conductOfCallees(facts, receivers);
  const isUniversal = METHOD_OF_EVERY_OBJECT.test(method.name);
  const isBuiltIn = isUniversal || BUILT_IN_METHOD.test(method.name) || mutationAt(facts, call) !== undefined;
  if (isBuiltIn && isDeclaredPrimitive(method.object)) return 'pure';
  if (receivers.some(isPlain) && !isBuiltIn) return 'unknown';
  const others = callees.filter(({ kind }) => kind !== 'data');
  if (others.length) return conductOfCallees(facts, others, call);
  // An object that lacks the method is known by its type alone, and may be anything that fits.
  return receivers.length && (isUniversal || receivers.every(isPlain)) ? 'pure' : 'unknown';
}

/** A helper's parameter has the values of all its callers, but its type may say that they are all text. */
export function isDeclaredPrimitive(expression: Node): boolean {
  const node = definitionOf(expression);
  const method = methodCall(node);
  if (method) return GIVES_TEXT.test(method.name) && isDeclaredPrimitive(method.object);
  const type = node.type === 'Identifier' ? bindingOf(node)?.identifier.typeAnnotation?.typeAnnotation : undefined;
  const options = type?.type === 'TSUnionType' ? type.types : [type];
  return options.every((each) => /^TS(String|Number|Undefined|Null)Keyword$/.test(each?.type ?? ''));
}

/** Libraries have methods named `bind` too, for sockets and directories. */
function isFunctionBind(facts: Facts, call: Invocation): boolean {
  const method = methodCall(call);
  if (method?.name !== 'bind') return false;
  const target = unwrap(method.object);
  const [self] = call.arguments;
  if (self && target.type === 'MemberExpression' && textOf(unwrap(self)) === textOf(unwrap(target.object))) return true;
  const isUnbound = self !== undefined && /^(null|undefined|this)$/.test(textOf(self));
  return isUnbound || facts.valuesOf(target).every(({ kind }) => kind === 'function' || kind === 'bound');
}

function conductOfParent(facts: Facts, { superClass }: ClassNode, seen?: Set<Value>): Conduct {
  return superClass ? conductOfCallees(facts, facts.valuesOf(superClass), undefined, seen) : 'pure';
}

/** @param call the place where the result could be recorded, if it calls these directly */
function conductOfCallees(
  facts: Facts,
  callees: readonly Value[],
  call?: Invocation,
  seen = new Set<Value>(),
): Conduct {
  return worstOf(
    callees.map((callee): Conduct => {
      if (seen.has(callee)) return 'pure';
      switch (callee.kind) {
        case 'external':
          return conductOfLibrary(facts, callee, call);
        case 'bound':
          return conductOfCallees(facts, callee.target.values, undefined, seen.add(callee));
        case 'class':
          return conductOfParent(facts, callee.node, seen.add(callee));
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

function conductOfLibrary(facts: Facts, callee: External, call: Invocation | undefined): Conduct {
  if (callee.module === SDK && NOTIFIES.test(callee.path))
    return isAboutRequest(facts, call?.arguments[0]) ? 'log' : 'unknown';
  const conduct = conductOf(callee, call);
  const takesCallback = call?.arguments.some((each) => facts.valuesOf(each).some(({ kind }) => kind === 'function'));
  return conduct === 'read' && (!call || takesCallback) ? 'unknown' : conduct;
}

/** Whether a notification is a log message or progress, which belong to a request and which a replay mutes. */
export function isAboutRequest(facts: Facts, notification: Node | undefined): boolean {
  const methods = notification ? facts.flow.read(facts.valuesOf(notification), 'method') : [];
  return methods.some(
    (each) => each.kind === 'constant' && /^notifications\/(message|progress)$/.test(String(each.value)),
  );
}

// Traces a value forward, through all that is computed from it, to the places where it has an effect.
import { STORING_METHODS } from '../catalog/language.js';
import { isGivenByLibrary, propertyReadAt } from '../flow/contents.js';
import { deriveFor, type Facts } from '../flow/facts.js';
import { hiddenCallsAt } from '../flow/hidden-calls.js';
import { runsTarget } from '../flow/reach.js';
import { returnedExpressions } from '../flow/returns.js';
import type { Edge } from '../flow/values.js';
import type { FunctionNode, Identifier, Invocation, Node } from '../syntax/nodes.js';
import { bindingOf, identifiersIn } from '../syntax/scope.js';
import {
  bodyOf,
  callOf,
  enclosingFunction,
  isFunction,
  isWritten,
  keyOf,
  methodCall,
  operandOf,
  stringOf,
  unwrap,
} from '../syntax/tree.js';
import { callsWithTrait, effectKindAt } from './calls.js';
import { choiceBy } from './choices.js';
import { isLogCall } from './logging.js';
import { mutationAt } from './mutation.js';
import {
  isFieldDeclaration,
  readsByName,
  readsOfAnyField,
  readsOfArguments,
  readsOfField,
  readsOfVariable,
  wholeReadsOf,
} from './reads.js';
import { beyond } from './trace-beyond.js';

/** The keys under which a value holds what is traced. It is empty for the thing itself, and `*` is any key. */
type Keys = readonly string[];
/** The calls that were entered with it and have not returned, the innermost first. */
type Stack = readonly Node[];

const LONGEST_KEYS = 4;
const DEEPEST_STACK = 3;
/** Past this, whatever is reached counts as a use. */
const MOST_STEPS = 20_000;
const COMPUTES = /^(AwaitExpression|TemplateLiteral|BinaryExpression|UnaryExpression|UpdateExpression)$/;

export interface Use {
  node: Node;
  source: Node;
  /** The outermost call that took the value there, or else the node. */
  entry: Node;
}

export interface TraceOptions {
  /** Whether a function that makes the value gives it to this call of it. */
  returnsTo?: (call: Node) => boolean;
  /** Whether what is looked up by the value counts as made from it. */
  followsLookups?: boolean;
  /** Whether a call that would only pass the value on counts as a use. */
  endsAt?: (call: Node) => boolean;
  /** Whether to leave out what an `if` that tests the value only chooses. */
  skipsChoice?: (test: Node) => boolean;
}

export class Trace {
  /** The expressions that hold the value, or something made from it. */
  readonly carriers = new Set<Node>();
  /** Those of them that are it, and do not have it under a key. */
  readonly holders = new Set<Node>();
  /** Where it is used for something other than passing it on or logging it. */
  readonly uses: Use[] = [];
  /** By keys and stack, the nodes that have been followed with them. */
  private readonly seen = new Map<string, Set<Node>>();
  private readonly pending: [Node, Keys, Stack][] = [];
  /** The functions that get it from a field or a closure, and so give the same value to all their callers. */
  private readonly readersOfKept = new Set<Node>();
  private source!: Node;
  private stepsLeft = MOST_STEPS;
  private isSought: ((use: Use) => boolean) | undefined;
  private isFound = false;

  constructor(
    private readonly facts: Facts,
    private readonly options: TraceOptions = {},
  ) {}

  /** Whether any use passes the test. The trace stops at the first that does. */
  reaches(source: Node, test: (use: Use) => boolean): boolean {
    this.isSought = test;
    return this.from(source).isFound;
  }

  /** As `reaches`, for many sources. The ways that one has followed to their end in vain are not followed again. */
  static reaching(facts: Facts, options: TraceOptions, test: (use: Use) => boolean): (source: Node) => boolean {
    let trace = new Trace(facts, options);
    let budget = MOST_STEPS;
    return (source) => {
      const isFound = trace.reaches(source, test);
      // A value that spreads so far is seldom the only one, and each would take as long to give up on.
      if (trace.stepsLeft < 0) budget = MOST_STEPS / 10;
      if (isFound) trace = new Trace(facts, options);
      trace.stepsLeft = budget;
      return isFound;
    };
  }

  /** From an expression, a declared name or a property of a pattern. */
  from(source: Node): this {
    this.source = source;
    if (source.type === 'Property') this.bind(source.value, [], []);
    else if (isDeclaration(source)) this.bind(source, [], []);
    else this.follow(source, [], []);
    for (let next; !this.isFound && (next = this.pending.pop());) {
      if (--this.stepsLeft < 0) this.use(next[0], next[2]);
      else if (!this.passOn(...next)) this.goBeyond(next[0], next[2]);
      // What has not been followed may be the very use that is sought.
      this.isFound ||= this.stepsLeft < 0 && this.isSought !== undefined;
    }
    return this;
  }

  /** A search for uses in other code must not end at a use that it has no interest in. */
  private goBeyond(node: Node, stack: Stack): void {
    this.use(node, stack);
    if (!this.options.followsLookups || this.isFound) return;
    const { results, places } = beyond(this.facts, node, this.options.returnsTo ?? (() => false));
    for (const result of results) this.follow(result, [], stack);
    for (const place of places) this.bind(place, [], stack);
  }

  private use(node: Node, stack: Stack): void {
    const use = { node, source: this.source, entry: stack.at(-1) ?? node };
    this.uses.push(use);
    this.isFound ||= !!this.isSought?.(use);
  }

  private follow(node: Node, keys: Keys, stack: Stack, seen = this.seenWith(keys, stack)): true {
    if (!keys.length) this.holders.add(node);
    if (seen.has(node)) return true;
    seen.add(node);
    this.pending.push([node, keys.length > LONGEST_KEYS ? [] : keys, stack]);
    this.carriers.add(node);
    return true;
  }

  private seenWith(keys: Keys, stack: Stack): Set<Node> {
    let state = keys.length > LONGEST_KEYS ? '' : keys.join('.');
    for (const { start } of stack) state += ` ${start}`;
    let seen = this.seen.get(state);
    if (!seen) this.seen.set(state, (seen = new Set()));
    return seen;
  }

  /** False where the node's value is used. */
  private passOn(node: Node, keys: Keys, stack: Stack): boolean {
    const { parent } = node;
    if (operandOf(parent) === node || parent.type === 'AwaitExpression') return this.follow(parent, keys, stack);
    if (COMPUTES.test(parent.type)) return this.follow(parent, [], stack);
    switch (parent.type) {
      case 'ExpressionStatement':
        return true;
      case 'LogicalExpression':
      case 'ConditionalExpression': {
        const isTest = node === (parent.type === 'LogicalExpression' ? parent.left : parent.test);
        if (isTest && !keys.length && !this.decidesNothing(node, stack)) this.use(node, stack);
        return this.follow(parent, keys, stack);
      }
      case 'IfStatement':
        return keys.length > 0 || !!this.options.skipsChoice?.(node) || this.decidesNothing(node, stack);
      case 'ForOfStatement':
      case 'ForInStatement':
      case 'ForStatement':
      case 'WhileStatement':
      case 'SwitchStatement':
        if ('left' in parent && parent.right === node) {
          const item = parent.left.type === 'VariableDeclaration' ? parent.left.declarations[0]!.id : parent.left;
          this.bind(item, keys.slice(1), stack);
        }
        if (!keys.length && !this.options.skipsChoice?.(node)) this.decidesNothing(node, stack);
        return false;
      case 'VariableDeclarator':
        return this.bind(parent.id, keys, stack);
      case 'AssignmentPattern':
        return this.bind(parent.parent.type === 'TSParameterProperty' ? parent.parent : parent.left, keys, stack);
      case 'AssignmentExpression':
        return this.follow(parent, keys, stack) && (parent.left === node || this.bind(parent.left, keys, stack));
      case 'PropertyDefinition':
      case 'AccessorProperty':
        return this.followField(parent, keyOf(parent), keys);
      case 'Property':
        return parent.value === node && this.follow(parent.parent, [keyOf(parent) ?? '*', ...keys], stack);
      case 'ArrayExpression':
        return this.follow(parent, ['*', ...keys], stack);
      case 'SpreadElement':
        return /^(Object|Array)Expression$/.test(parent.parent.type)
          ? this.follow(parent.parent, keys, stack)
          : isLogCall(this.facts, parent.parent);
      case 'MemberExpression':
        if (parent.object !== node && this.options.followsLookups) this.follow(parent, [], stack);
        return parent.object === node && this.readFrom(parent, keys, stack);
      case 'ReturnStatement':
      case 'ArrowFunctionExpression':
        return this.giveBack(enclosingFunction(node)!, keys, stack);
      case 'CallExpression':
      case 'NewExpression':
        return parent.callee !== node && this.handOver(parent, node, keys, stack);
      default:
        return parent.type.startsWith('TSType');
    }
  }

  /** Whether a test only chooses between values and logs. What it chooses is followed. */
  private decidesNothing(test: Node, stack: Stack): boolean {
    const { chosen, acts } = choiceBy(this.facts, test);
    let isIdle = !acts;
    for (const node of chosen) {
      if (node.type === 'AssignmentExpression') isIdle = this.bind(node.left, [], stack) && isIdle;
      else if (node.type === 'CallExpression') this.bind(methodCall(node)!.object, [], stack);
      else for (const each of returnedExpressions(enclosingFunction(node)!)) this.follow(each, [], stack);
    }
    return isIdle;
  }

  private readFrom(member: Node & { object: Node }, keys: Keys, stack: Stack): boolean {
    const call = callOf(member);
    if (call) {
      const isFollowed = this.facts.flow.edgesFrom(call).some(({ how }) => how === 'call');
      // A method of an object literal reads it through `this`, which is not followed.
      if (isFollowed || effectKindAt(this.facts, call) !== 'pure') return isLogCall(this.facts, call);
      const givesItem = keys[0] === '*' && methodCall(call)?.name === 'get';
      return this.giveToCallbacks(call, stack) && this.follow(call, givesItem ? keys.slice(1) : [], stack);
    }
    const { name } = propertyReadAt(member)!;
    const isOther = keys.length > 0 && name !== undefined && keys[0] !== '*' && name !== keys[0];
    return isOther || isWritten(member) || this.follow(member, keys.slice(1), stack);
  }

  private giveToCallbacks(call: Node, stack: Stack): boolean {
    return this.facts.flow.edgesFrom(call).every(({ target }) => {
      return isFunction(target) && target.params.every((each) => this.bind(each, [], stack));
    });
  }

  private giveBack(owner: FunctionNode, keys: Keys, [caller, ...rest]: Stack): boolean {
    const edges = this.facts.flow.edgesTo(owner);
    const known = edges.filter(({ site }) => site === caller);
    const isKept = this.readersOfKept.has(owner);
    const callers = known.length
      ? known
      : edges.filter(({ site }) => isKept || (this.options.returnsTo?.(site) ?? true));
    if (isKept) for (const { site } of callers) this.readersOfKept.add(bodyOf(site));
    const receives = (edge: Edge): boolean =>
      runsTarget(this.facts, edge) &&
      (edge.how !== 'library' || callsWithTrait(this.facts, edge.site, 'callsBackNow')) &&
      this.follow(edge.site, edge.how === 'each' ? [] : keys, known.length ? rest : []);
    return edges.length > 0 && callers.map(receives).every(Boolean);
  }

  private handOver(call: Invocation, argument: Node, keys: Keys, stack: Stack): boolean {
    const { facts } = this;
    if (isLogCall(facts, call)) return true;
    if (this.options.endsAt?.(call)) return false;
    if (callsWithTrait(facts, call, 'carriesContext')) return this.followContext(call, keys);
    const method = methodCall(call);
    const position = (call.arguments as Node[]).indexOf(argument);
    const targets = facts.flow.edgesFrom(call).filter(({ how }) => how === 'call');
    const kind = effectKindAt(facts, call);
    if (targets.length) {
      const inner = [call, ...stack].slice(0, DEEPEST_STACK);
      const isShifted = /^(call|apply)$/.test(method?.name ?? '');
      const taken = targets.map(({ target }) => {
        const parameters = isFunction(target) ? target.params : [];
        for (const read of isFunction(target) ? readsOfArguments(facts, target) : [])
          this.follow(read, ['*', ...keys], inner);
        const rest = parameters.slice(0, position + 1).find(({ type }) => type === 'RestElement');
        if (rest) return this.bind(rest, ['*', ...keys], inner);
        return !isShifted && (!parameters[position] || this.bind(parameters[position], keys, inner));
      });
      return taken.every(Boolean) && kind !== 'unknown';
    }
    const variable = position === 1 && method?.name === 'set' ? stringOf(call.arguments[0]) : undefined;
    if (variable && facts.valuesOf(method!.object).some(isGivenByLibrary))
      return this.followField(method!.object, variable, keys);
    if (method && mutationAt(facts, call)?.target === method.object) {
      const isKey = position === 0 && /^(set|add|delete)$/.test(method.name);
      return STORING_METHODS.has(method.name) && this.bind(method.object, ['*', ...keys], stack) && !isKey;
    }
    const [changed] = mutationAt(facts, call) || callsWithTrait(facts, call, 'changesArgument') ? call.arguments : [];
    if (changed && changed !== argument) return this.follow(call, [], stack) && this.bind(changed, [], stack);
    const isLookup = position === 0 && /^(get|has|includes|indexOf)$/.test(method?.name ?? '');
    const isPassedOn = !isLookup && (kind === 'pure' || (kind === 'setup' && call.type !== 'NewExpression'));
    if (isPassedOn || (this.options.followsLookups && kind !== 'register')) this.follow(call, [], stack);
    return isPassedOn;
  }

  /** `AsyncLocalStorage` gives its store to whoever asks. */
  private followContext(call: Invocation, keys: Keys): boolean {
    const stores = this.facts.valuesOf(methodCall(call)!.object);
    for (const read of readsByName(this.facts).get('getStore') ?? []) {
      const isSame = this.facts.valuesOf(propertyReadAt(read)?.object ?? read).some((each) => stores.includes(each));
      if (isSame) this.follow(callOf(read) ?? read, keys, []);
    }
    return true;
  }

  /** Follows what is put in a pattern, a variable or a property. */
  private bind(place: Node, keys: Keys, stack: Stack): boolean {
    const target = unwrap(place);
    switch (target.type) {
      case 'Identifier':
        return this.followVariable(target, keys, stack);
      case 'MemberExpression': {
        const name = keyOf(target);
        for (const { params } of hiddenCallsAt(this.facts, target)) if (params[0]) this.bind(params[0], keys, []);
        if (name === undefined) return this.bind(target.object, ['*', ...keys], stack);
        return this.followField(target.object, name, keys);
      }
      case 'ThisExpression':
        // As in `Object.assign(this, …)`, where any field may get it.
        for (const read of readsOfAnyField(this.facts, target)) this.follow(this.readKept(read), [], []);
        return false;
      case 'ObjectPattern':
        return target.properties.every((each) => {
          if (each.type === 'RestElement') return this.bind(each.argument, keys, stack);
          const isOther = keys.length > 0 && keys[0] !== '*' && keyOf(each) !== keys[0];
          return isOther || this.bind(each.value, keys.slice(1), stack);
        });
      case 'AssignmentPattern':
        return this.bind(target.left, keys, stack);
      case 'RestElement':
        return this.bind(target.argument, keys, stack);
      case 'TSParameterProperty':
        return (
          identifiersIn(target).every(({ name }) => this.followField(target, name, keys)) &&
          this.bind(target.parameter, keys, stack)
        );
      case 'ArrayPattern':
        return identifiersIn(target).every((each) => this.followVariable(each, [], stack));
      default:
        return false;
    }
  }

  private followVariable(name: Identifier, keys: Keys, stack: Stack): boolean {
    const binding = bindingOf(name);
    if (!binding) return false;
    const { reads, isExported } = readsOfVariable(this.facts, binding);
    const seen = this.seenWith(keys, stack);
    for (const { node, isNow } of reads) {
      if (isNow) this.follow(node, keys, stack, seen);
      else this.follow(this.readKept(node), keys, []);
    }
    return !isExported;
  }

  private readKept(read: Node): Node {
    if (this.options.returnsTo) this.readersOfKept.add(bodyOf(read));
    return read;
  }

  /** @param owner an expression for the object, or a field's declaration in its class */
  private followField(owner: Node, name: string | undefined, keys: Keys): boolean {
    const { facts } = this;
    const isDeclared = isFieldDeclaration(owner);
    const owners = isDeclared ? [] : facts.valuesOf(owner);
    const seen = this.seenWith(keys, []);
    for (const read of readsOfField(facts, owner)(name)) {
      this.readKept(read);
      if (read.type === 'Property') this.bind(read.value, keys, []);
      else this.follow(read, keys, [], seen);
    }
    if (isDeclared || unwrap(owner).type === 'ThisExpression') {
      for (const read of wholeReadsOf(facts, owner)) this.follow(this.readKept(read), [name ?? '*', ...keys], []);
      return name !== undefined;
    }
    if (owners.length && owners.every(isGivenByLibrary)) return false;
    // The object may also be used whole.
    return (
      this.bind(owner, [name!, ...keys], []) && owners.every(({ kind }) => kind !== 'external' && kind !== 'unknown')
    );
  }
}

function isDeclaration(node: Node): boolean {
  return node.type === 'Identifier' && bindingOf(node)?.identifier === node;
}

/** Whether the node's value ends up in log messages alone. */
export const isOnlyLogged = deriveFor((facts, node: Node): boolean => !new Trace(facts).reaches(node, () => true));

/** Whether an `if` decides something by the node's value. */
export const isTestedByIf = deriveFor((facts, source: Node): boolean =>
  new Trace(facts).reaches(source, ({ node }) => node.parent.type === 'IfStatement'),
);

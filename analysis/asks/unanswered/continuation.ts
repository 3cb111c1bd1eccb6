// What a function may still run from some point on, leaving out the branches that known values rule out.
import type { Facts } from '../../flow/facts.js';
import { returnedExpressions } from '../../flow/returns.js';
import { GLOBAL, isExternal } from '../../flow/values.js';
import type { FunctionNode, Identifier, Node, NodeOf } from '../../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, identifiersIn, referencesTo } from '../../syntax/scope.js';
import { ancestors, bodyOf, contains, isFunction, isLoop, isWritten, keyOf, ownNodes } from '../../syntax/tree.js';
import { commonValue, evaluate, fieldOf, type Known, UNKNOWN } from './known-values.js';

export class Continuation {
  /** The `finally` blocks around the starting point are left out, since they run whatever happens. */
  readonly reached = new Set<Node>();
  /** What the function may return. With none, it always throws. */
  readonly results: Known[] = [];
  private readonly variables = new Map<Binding, Known>();
  private given: [Node, Known] | undefined;

  /**
   * @param start the function has run up to here
   * @param isGoal says at which statements a way through it ends
   */
  private constructor(
    private readonly facts: Facts,
    private readonly start: Node,
    private readonly isGoal?: (statement: Node) => boolean,
  ) {}

  /** From where a call has given a value. */
  static after(facts: Facts, call: Node, value: Known, isGoal?: (node: Node) => boolean): Continuation {
    const walk = new Continuation(facts, call, isGoal);
    walk.given = [call, value];
    const body = bodyOf(call);
    const around = [call, ...ancestors(call)].filter((node) => contains(body, node) && node !== body);
    const statement = around.find(({ type }) => /(Statement|VariableDeclaration)$/.test(type));
    if (!statement) walk.results.push(walk.visit(around.at(-1)!));
    else if (walk.run(statement)) walk.runAfter(statement);
    return walk;
  }

  /** From where an `await` has thrown into a `catch`. */
  static ofClause(
    facts: Facts,
    clause: NodeOf<'CatchClause'>,
    thrownAt: Node,
    isGoal?: (node: Node) => boolean,
  ): Continuation {
    const walk = new Continuation(facts, thrownAt, isGoal);
    if (walk.run(clause.body)) walk.runAfter(clause.parent);
    return walk;
  }

  static ofCallback(facts: Facts, callback: FunctionNode): Continuation {
    const { body } = callback;
    const walk = new Continuation(facts, callback.params[0] ?? callback);
    if (body.type !== 'BlockStatement') {
      if (!rejects(facts, body)) walk.results.push(walk.visit(body));
    } else if (walk.run(body)) walk.results.push(undefined);
    return walk;
  }

  private runAfter(statement: Node): void {
    const body = bodyOf(statement);
    for (let at = statement; at.parent !== body; at = at.parent) {
      const { parent } = at;
      if (parent.type === 'BlockStatement' || parent.type === 'SwitchCase') {
        const list: Node[] = parent.type === 'SwitchCase' ? parent.consequent : parent.body;
        if (!list.slice(list.indexOf(at) + 1).every((each) => this.run(each))) return;
      } else if (parent.type === 'SwitchStatement' || isLoop(parent)) this.runInAnyOrder(parent);
    }
    this.results.push(undefined);
  }

  /** Gives whether the next statement may run. `break` and `continue` are taken to go on, which reaches more. */
  private run(node: Node): boolean {
    if (this.isGoal?.(node)) return false;
    switch (node.type) {
      case 'BlockStatement':
        return node.body.every((each) => this.run(each));
      case 'ReturnStatement':
        this.results.push(node.argument ? this.visit(node.argument) : undefined);
        return false;
      case 'ThrowStatement':
        this.visit(node);
        return false;
      case 'IfStatement': {
        const test = this.visit(node.test);
        const branches = [node.consequent, node.alternate];
        if (test === UNKNOWN) return this.runEither(node, branches);
        const branch = branches[test ? 0 : 1];
        return !branch || this.run(branch);
      }
      case 'TryStatement': {
        const goesOn = this.runEither(node, node.handler ? [node.block, node.handler.body] : [node.block]);
        return (!node.finalizer || this.run(node.finalizer)) && goesOn;
      }
      case 'VariableDeclaration':
        for (const { id, init } of node.declarations) this.assign(id, init ? this.visit(init) : undefined);
        return true;
      case 'ExpressionStatement': {
        const { expression } = node;
        const isAssignment = expression.type === 'AssignmentExpression' && expression.operator === '=';
        const value = isAssignment ? this.valueOf(expression.right) : UNKNOWN;
        this.visit(expression);
        if (isAssignment) this.assign(expression.left, value);
        return !rejects(this.facts, expression);
      }
      default:
        if (!isFunction(node)) this.runInAnyOrder(node);
        return true;
    }
  }

  private runEither(statement: Node, branches: (Node | null)[]): boolean {
    const goesOn = branches.map((branch) => {
      const result = !branch || this.run(branch);
      this.forgetWritesIn(statement);
      return result;
    });
    return goesOn.includes(true);
  }

  private runInAnyOrder(statement: Node): void {
    this.given = undefined;
    this.visit(statement);
    if (ownNodes(statement).some(({ type }) => type === 'ReturnStatement')) this.results.push(UNKNOWN);
  }

  private visit(node: Node): Known {
    const value = this.valueOf(node);
    const isDone = (each: Node): boolean => !!this.given && contains(this.given[0], each);
    for (const each of isFunction(node) ? [] : ownNodes(node)) if (!isDone(each)) this.reached.add(each);
    this.forgetWritesIn(node);
    return value;
  }

  private forgetWritesIn(node: Node): void {
    for (const each of ownNodes(node)) {
      if (each.type === 'Identifier' && isWritten(each)) this.assign(each, UNKNOWN);
      // Any of the known objects may be the one that is changed, here or by the function that is given it.
      const mayChangeObject = each.type === 'MemberExpression' ? isWritten(each) : this.handsOverObject(each);
      if (!mayChangeObject) continue;
      for (const [binding, value] of this.variables) if (value instanceof Map) this.variables.set(binding, UNKNOWN);
    }
  }

  private handsOverObject(node: Node): boolean {
    if (node.type !== 'CallExpression' || node === this.given?.[0]) return false;
    return node.arguments.some((each) => each.type === 'Identifier' && this.valueOf(each) instanceof Map);
  }

  private assign(pattern: Node, value: Known): void {
    if (pattern.type === 'ObjectPattern') {
      for (const each of pattern.properties) {
        if (each.type === 'Property') this.assign(each.value, fieldOf(value, keyOf(each)));
        else this.assign(each, UNKNOWN);
      }
      return;
    }
    for (const name of identifiersIn(pattern)) {
      const binding = bindingOf(name);
      if (binding) this.variables.set(binding, name === pattern ? value : UNKNOWN);
    }
  }

  private valueOf(expression: Node): Known {
    return evaluate(expression, (node) => {
      if (node === this.given?.[0]) return this.given[1];
      return node.type === 'Identifier' ? this.valueOfName(node) : literalReturnedBy(this.facts, node);
    });
  }

  private valueOfName(name: Identifier): Known {
    const binding = bindingOf(name);
    const body = bodyOf(name);
    if (!binding || bodyOf(binding.identifier) !== body) return constantOf(definitionOf(name));
    const writes = referencesTo(binding).filter(isWritten);
    if (writes.some((each) => bodyOf(each) !== body)) return UNKNOWN;
    if (this.variables.has(binding)) return this.variables.get(binding);

    // As `let ok = false` is, where the `try` that would set it has failed.
    const { declaration } = binding;
    if (declaration.type !== 'VariableDeclarator' || declaration.id !== binding.identifier) return UNKNOWN;
    const isInLoop = ancestors(this.start).some((each) => isLoop(each) && contains(binding.scope, each));
    const isSetEarlier = writes.some((each) => assignmentAround(each).end < this.start.end);
    if (isInLoop || isSetEarlier) return UNKNOWN;
    return declaration.init ? constantOf(declaration.init) : undefined;
  }
}

/** An object may have been changed since it was written out. */
function constantOf(node: Node): Known {
  const value = evaluate(node, () => UNKNOWN);
  return value instanceof Map ? UNKNOWN : value;
}

function assignmentAround(target: Node): Node {
  return ancestors(target).find(({ type }) => /^(Assignment|Update)Expression$/.test(type)) ?? target;
}

/** For a helper that only builds a result, such as `failure(error)`. */
function literalReturnedBy(facts: Facts, call: Node): Known {
  const [edge, ...others] = call.type === 'CallExpression' ? facts.flow.edgesFrom(call) : [];
  if (edge?.how !== 'call' || others.length || !isFunction(edge.target)) return UNKNOWN;
  const { body } = edge.target;
  if (body.type === 'BlockStatement' && body.body.at(-1)?.type !== 'ReturnStatement') return UNKNOWN;
  return commonValue(returnedExpressions(edge.target).map((each) => evaluate(each, () => UNKNOWN)));
}

export function isRejectFunction(facts: Facts, node: Node): boolean {
  const values = facts.valuesOf(node);
  return values.length > 0 && values.every((value) => isExternal(value, GLOBAL, /^Promise(<1>|\.reject)$/));
}

function rejects(facts: Facts, node: Node): boolean {
  return node.type === 'CallExpression' && isRejectFunction(facts, node.callee);
}

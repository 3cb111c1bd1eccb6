import type { Route } from '../../../analysis/http/route.js';
import { declaredBy } from '../../../analysis/http/syntax.js';
import { sdk1LoadsIn } from '../../../analysis/sdk/loads.js';
import type { Call, Node, NodeOf } from '../../../analysis/syntax/nodes.js';
import { type Binding, bindingOf, isVariable, referencesTo } from '../../../analysis/syntax/scope.js';
import { contains, descendants, isWritten, statementOf } from '../../../analysis/syntax/tree.js';
import { consistsOf } from './steps.js';

/** What an `if` turns into. */
export interface Folded {
  /** The branch that stays. */
  kept: Node | null;
  /** Set where a GET now has to be refused here, to the call that used to serve it. */
  refuses?: { handle: Call; always: boolean };
}

/** The code that a rewrite takes out of a route. */
export class Removal {
  readonly statements = new Set<Node>();
  readonly properties = new Set<Node>();
  readonly folded = new Map<NodeOf<'IfStatement'>, Folded>();
  /** Expressions, each with the operand that is left of it. */
  readonly reduced = new Map<Node, Node>();
  /** Declarators that lose their first value. */
  readonly emptied = new Set<NodeOf<'VariableDeclarator'>>();
  /** Parameters that are no longer read. */
  readonly unused = new Set<Node>();
  private readonly gone = new Set<Node>();

  constructor(private readonly route: Route) {}

  has(node: Node): boolean {
    return this.gone.has(node);
  }

  /** For what goes along with something else. */
  drop(node: Node | null): void {
    for (const each of node ? descendants(node) : []) this.gone.add(each);
  }

  /** For a part of dropped code that new code uses. */
  keep(node: Node): void {
    for (const each of descendants(node)) this.gone.delete(each);
  }

  remove(statement: Node): void {
    if (this.has(statement)) return;
    this.statements.add(statement);
    this.drop(statement);
  }

  reduce(node: Node, kept: Node): void {
    this.reduced.set(node, kept);
    for (const each of descendants(node)) if (!contains(kept, each) && each !== node) this.gone.add(each);
  }

  empty(declarator: NodeOf<'VariableDeclarator'>): void {
    this.emptied.add(declarator);
    this.drop(declarator.init);
  }

  /** Removes the declarations that only the removed code used. */
  sweep(): void {
    for (let size = -1; size !== this.gone.size;) {
      size = this.gone.size;
      const bindings = [...this.gone].flatMap((node) => {
        return node.type === 'Identifier' && isVariable(node) ? (bindingOf(node) ?? []) : [];
      });
      for (const binding of new Set(bindings)) if (!this.has(binding.identifier)) this.sweepBinding(binding);
      for (const node of [...this.gone]) if (node.type === 'MemberExpression') this.sweepMember(node);
    }
  }

  private sweepBinding(binding: Binding): void {
    const left = referencesTo(binding).filter((each) => !this.has(each));
    if (!left.every(isWritten) || binding.kind === 'import') return;
    if (binding.kind === 'parameter') {
      const isPlain = binding.identifier.parent === binding.declaration && !binding.name.startsWith('_');
      if (isPlain && !left.length) this.unused.add(binding.identifier);
      return;
    }
    const declaration = statementOf(binding.declaration);
    // The imports codemod takes out an unused `require` of SDK 1, as it does an `import`.
    if (
      sdk1LoadsIn(declaration.file).some(
        (load) => statementOf(load.source) === declaration && (load.namespace || load.form === 'list'),
      )
    )
      return;
    const assignments = left.map(statementOf);
    const isOwnStatement = left.every(
      ({ parent }) => parent.parent.type === 'ExpressionStatement' && parent.parent === statementOf(parent),
    );
    if (declaration.type.startsWith('Export') || !declaredBy(declaration).includes(binding) || !isOwnStatement) return;
    const isUsed = (each: Binding): boolean => each !== binding && referencesTo(each).some((use) => !this.has(use));
    const all = [declaration, ...assignments];
    const runs = binding.kind === 'function' || binding.kind === 'type' ? [] : all.flatMap(descendants);
    const isIdle = consistsOf(
      this.route,
      runs.filter((node) => !this.has(node) && node.type !== 'AssignmentExpression'),
      'plumbing',
    );
    if (!declaredBy(declaration).some(isUsed) && isIdle) for (const each of all) this.remove(each);
  }

  /** A class's private field or method. */
  private sweepMember({ object, property }: NodeOf<'MemberExpression'>): void {
    if (object.type !== 'ThisExpression' || !('name' in property)) return;
    const isNamed = (node: Node): boolean => 'name' in node && node.name === property.name;
    const owner = property.file.nodesOf('ClassBody').findLast((each) => contains(each, property));
    const member = owner?.body.find((each) => 'key' in each && isNamed(each.key));
    if (!owner || !member || this.has(member)) return;
    const isPrivate =
      property.type === 'PrivateIdentifier' || ('accessibility' in member && member.accessibility === 'private');
    const isOwn =
      isPrivate || (member.type === 'PropertyDefinition' && member.value && this.route.isStore(member.value));
    const uses = property.file.nodesOf('MemberExpression').filter((each) => isNamed(each.property) && !this.has(each));
    const isIdle = member.type === 'MethodDefinition' || consistsOf(this.route, descendants(member), 'plumbing');
    if (isOwn && isIdle && uses.every((use) => contains(member, use))) this.remove(member);
  }
}

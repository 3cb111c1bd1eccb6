// What is put under a name, anywhere in the project.
import { derive, deriveFor, type Facts } from './facts.js';
import type { Value } from './values.js';
import { append } from '../syntax/source-file.js';
import type { Node } from '../syntax/nodes.js';
import { identifiersIn } from '../syntax/scope.js';
import { keyOf, stringOf, unwrap } from '../syntax/tree.js';

const nameIn = (node: Node): string => (node.type === 'Identifier' ? node.name : stringOf(node)!);

const exportsByName = derive((facts) => {
  const exported = new Map<string, Node[]>();
  const renamed = new Map<string, string[]>();
  for (const statement of [...facts.flow.files].flatMap(({ ast }) => ast.body)) {
    if (statement.type === 'ExportDefaultDeclaration') append(exported, 'default', statement.declaration);
    if (statement.type !== 'ExportNamedDeclaration') continue;
    for (const { local, exported: name } of statement.specifiers) {
      if (statement.source) append(renamed, nameIn(name), nameIn(local));
      else append(exported, nameIn(name), local);
    }
    const declarators = statement.declaration?.type === 'VariableDeclaration' ? statement.declaration.declarations : [];
    for (const variable of declarators.flatMap(({ id }) => identifiersIn(id)))
      append(exported, variable.name, variable);
  }
  return { exported, renamed };
});

/** The variables and expressions that any module exports under this name, directly or by passing them on. */
export const exportedAs = deriveFor((facts, name: string): Node[] => {
  const { exported, renamed } = exportsByName(facts);
  const names = new Set([name]);
  for (const each of names) for (const earlier of renamed.get(each) ?? []) names.add(earlier);
  return [...names].flatMap((each) => exported.get(each) ?? []);
});

/** What an import's name may be in the module that it comes from. */
export function importedBy(facts: Facts, specifier: Node): Node[] {
  if (specifier.type === 'ImportDefaultSpecifier') return exportedAs(facts, 'default');
  return specifier.type === 'ImportSpecifier' ? exportedAs(facts, nameIn(specifier.imported)) : [];
}

/** `object` is undefined for a class's own field. */
const assignedByName = derive((facts) => {
  const assigned = new Map<string | undefined, { object: Node | undefined; value: Node }[]>();
  for (const file of facts.flow.files) {
    for (const { left, right: value } of file.nodesOf('AssignmentExpression')) {
      const target = unwrap(left);
      if (target.type === 'MemberExpression') append(assigned, keyOf(target), { object: target.object, value });
    }
    for (const field of [...file.nodesOf('PropertyDefinition'), ...file.nodesOf('AccessorProperty')])
      if (field.value) append(assigned, keyOf(field), { object: undefined, value: field.value });
    for (const value of file.nodesOf('TSParameterProperty').flatMap(identifiersIn)) {
      append(assigned, value.name, { object: undefined, value });
    }
  }
  return assigned;
});

/** The expressions that may be assigned to a property of one of these objects. */
export function assignedAs(facts: Facts, name: string, owners: Value[]): Node[] {
  const mayBeOwner = (value: Value): boolean => value.kind === 'unknown' || owners.includes(value);
  const hasClass = owners.some((owner) => owner.kind === 'class' || (owner.kind === 'object' && owner.class));
  return (assignedByName(facts).get(name) ?? [])
    .filter(({ object }) => (object ? facts.valuesOf(object).some(mayBeOwner) : hasClass))
    .map(({ value }) => value);
}

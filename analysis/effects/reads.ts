// Where a variable or a property is read, anywhere in the project.
import { isGivenByLibrary, propertyReadAt } from '../flow/contents.js';
import { derive, deriveFor } from '../flow/facts.js';
import { LOST, type Value } from '../flow/values.js';
import { cached } from '../project/paths.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, referencesTo } from '../syntax/scope.js';
import { append, groupBy } from '../syntax/source-file.js';
import { bodyOf, isWritten, keyOf, methodCall, statementOf, stringOf } from '../syntax/tree.js';

export const readsOfVariable = deriveFor((facts, binding: Binding) => {
  const home = bodyOf(binding.identifier);
  const reads = referencesTo(binding)
    .filter((node) => !isWritten(node) || node.parent.type === 'UpdateExpression')
    .map((node) => {
      // A closure may run long after the call that made it has returned.
      const body = bodyOf(node);
      return { node, isNow: body === home || facts.flow.edgesTo(body).some(({ how }) => how === 'each') };
    });
  const isExported = statementOf(binding.identifier).type === 'ExportNamedDeclaration' && binding.kind !== 'parameter';
  return { reads, isExported };
});

export const isFieldDeclaration = ({ type }: Node): boolean =>
  type === 'PropertyDefinition' || type === 'TSParameterProperty';

/** By name, the reads of a property that may be of this expression's object, or of the field that it declares. */
export const readsOfField = deriveFor((facts, owner: Node) => {
  const isDeclared = isFieldDeclaration(owner);
  const owners = isDeclared ? [] : facts.valuesOf(owner);
  // Each middleware is given the same request, which the flow takes for another.
  const isOnRequest = owners.some(isGivenByLibrary);
  const mayBeOwner = (each: Value): boolean => {
    if (isOnRequest && (isGivenByLibrary(each) || each.kind === 'unknown')) return true;
    return each === LOST || (isDeclared ? each.kind === 'object' && !!each.class : owners.includes(each));
  };
  const isSame = (read: Node): boolean =>
    facts.valuesOf((methodCall(read) ?? propertyReadAt(read)!).object).some(mayBeOwner);
  return cached((name: string | undefined) => (readsByName(facts).get(name) ?? []).filter(isSame));
});

export const readsByName = derive((facts) => {
  const reads = [...facts.flow.nodesOf('MemberExpression'), ...facts.flow.nodesOf('Property')];
  const isRead = (node: Node): boolean => propertyReadAt(node) !== undefined && !isWritten(node);
  const byName = new Map<string | undefined, Node[]>(groupBy(reads.filter(isRead), keyOf));
  // As in Hono's `c.get('user')`.
  for (const call of facts.flow.nodesOf('CallExpression')) {
    const name = methodCall(call)?.name === 'get' ? stringOf(call.arguments[0]) : undefined;
    if (name && facts.valuesOf(methodCall(call)!.object).some(isGivenByLibrary)) append(byName, name, call);
  }
  return byName;
});

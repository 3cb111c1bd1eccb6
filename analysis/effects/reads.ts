// Where a variable or a property is read, anywhere in the project.
import { isGivenByLibrary, propertyReadAt, withAncestors } from '../flow/contents.js';
import { derive, deriveFor } from '../flow/facts.js';
import { GLOBAL, LOST, type Value } from '../flow/values.js';
import { cached } from '../project/paths.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { type Binding, referencesTo } from '../syntax/scope.js';
import { append, groupBy } from '../syntax/source-file.js';
import {
  bodyOf,
  callOf,
  closest,
  enclosingFunction,
  isClass,
  isField,
  isWritten,
  keyOf,
  methodCall,
  statementOf,
  stringOf,
} from '../syntax/tree.js';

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

export const readsOfArguments = deriveFor((_facts, owner: FunctionNode): Node[] =>
  owner.file.identifiersNamed('arguments').filter((node) => enclosingFunction(node) === owner),
);

export const isFieldDeclaration = (node: Node): boolean => isField(node) || node.type === 'TSParameterProperty';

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

/** The reads of the data that this expression's object holds, whatever its name. */
export const readsOfAnyField = deriveFor((facts, owner: Node): Node[] => {
  const owners = facts.valuesOf(owner);
  return facts.flow.nodesOf('MemberExpression').filter((read) => {
    return !isWritten(read) && !callOf(read) && facts.valuesOf(read.object).some((each) => owners.includes(each));
  });
});

/** Where an instance of the class around this node is copied, listed or serialised with all its fields. */
export const wholeReadsOf = deriveFor((facts, inClass: Node): Node[] => {
  const home = closest(inClass, isClass);
  const isInstance = (value: Value): boolean =>
    value.kind === 'object' &&
    withAncestors([value]).some((each) => each.kind === 'object' && each.node === home?.body);
  return home ? instancesReadWhole(facts).filter((read) => facts.valuesOf(read).some(isInstance)) : [];
});

const instancesReadWhole = derive((facts): Node[] => {
  const spread = facts.flow.nodesOf('SpreadElement').map(({ argument }) => argument);
  const listed = facts.libraryCalls(GLOBAL, /^(JSON\.stringify|Object\.(values|entries)|structuredClone)$/);
  return [...spread, ...listed.flatMap(({ site }) => site.arguments[0] ?? [])].filter((node) =>
    facts.valuesOf(node).some((each) => each.kind === 'object' && !!each.class),
  );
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

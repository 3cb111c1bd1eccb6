import type { Facts } from '../../analysis/flow/facts.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { keyOf, textOf } from '../../analysis/syntax/tree.js';

const LISTS_ARGUMENTS = /^:\s*\{(?![^]*\b(signal|requestId|_meta|sessionId|send[A-Z]\w+|authInfo|requestInfo)\b)/;

/** Whether a project describes contexts in its own words, such as `{ signal: AbortSignal }` or `Extra['authInfo']`. */
export function hasOwnContextTypes(facts: Facts, files: SourceFile[], holders: Node[]): boolean {
  const names = new Set(
    holders.map((node) => (node.type === 'Identifier' ? node.name : node.type === 'MemberExpression' && keyOf(node))),
  );
  const isHolder = new Set(holders);
  const describesContext = (annotation: Node): boolean => {
    const owner = annotation.parent;
    // Behind a wrapper that many tools share, their arguments mix with the context.
    const isArguments =
      facts.valuesOf(owner).some(({ kind }) => kind === 'data') && LISTS_ARGUMENTS.test(textOf(annotation));
    if (isHolder.has(owner)) return !isArguments;
    // No value passes through a signature, so its names have to tell.
    if (owner.type === 'TSPropertySignature' || owner.type === 'PropertyDefinition') return names.has(keyOf(owner));
    return (
      owner.type === 'Identifier' &&
      /^TS\w*(Function|Method|Call)/.test(owner.parent.type) &&
      (names.has(owner.name) || owner.name === 'extra')
    );
  };
  const annotations = files.flatMap((file) => file.nodesOf('TSTypeAnnotation')).filter(describesContext);
  const casts = holders.filter((node) => node.type === 'TSAsExpression' || node.type === 'TSTypeAssertion');
  if (![...annotations, ...casts].every(({ typeAnnotation }) => fitsSdk2(facts, typeAnnotation))) return true;
  return files
    .flatMap((file) => file.nodesOf('TSTypeReference'))
    .some(
      (type) =>
        /^TS(IndexedAccessType|IntersectionType|TypeOperator)$/.test(type.parent.type) && isSdkContext(facts, type),
    );
}

function fitsSdk2(facts: Facts, type: Node): boolean {
  if (type.type === 'TSUnionType') return type.types.every((each) => fitsSdk2(facts, each));
  return /^TS(Any|Unknown|Undefined|Null)Keyword$/.test(type.type) || isSdkContext(facts, type);
}

function isSdkContext(facts: Facts, type: Node, depth: number = 0): boolean {
  if (type.type === 'TSImportType') return !!type.qualifier && textOf(type.qualifier) === 'RequestHandlerExtra';
  if (type.type !== 'TSTypeReference' || depth > 8) return false;
  if (facts.sdkValuesOf(type.typeName, /^(RequestHandlerExtra|\w+Context)$/).length) return true;
  return facts.valuesOf(type.typeName).some((value) => {
    const alias = value.kind === 'type' ? value.node : undefined;
    return alias?.type === 'TSTypeAliasDeclaration' && isSdkContext(facts, alias.typeAnnotation, depth + 1);
  });
}

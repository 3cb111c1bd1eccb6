// Carries out a removal that the analysis has worked out.
import type { Route } from '../../analysis/http/route.js';
import { declaredBy, variableOf } from '../../analysis/http/syntax.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { referencesTo } from '../../analysis/syntax/scope.js';
import { ancestors, isFunction, isWritten, statementOf } from '../../analysis/syntax/tree.js';
import type { Editor, Part } from '../edit/editor.js';
import { indentOf, quoted, startsLine, styleOf } from '../edit/style.js';
import { cut, followsImports, gapAbove, linesOf, movedTo, siblingsOf } from './lines.js';
import type { Folded, Removal } from './plan/removal.js';
import { blockAfterFolding } from './plan/transport-code.js';

type If = NodeOf<'IfStatement'>;

export function applyRemoval(edit: Editor, route: Route, removal: Removal): void {
  dropLastReturns(removal);
  joinDeclarations(edit, removal);
  const isOutermost = (node: Node): boolean => !removal.has(node.parent) || removal.folded.has(node.parent as If);
  const statements = new Set([...removal.statements].filter(isOutermost));
  for (const statement of statements) cut(edit, statement);
  for (const [node, folded] of removal.folded) {
    const isInChain = removal.folded.has(node.parent as If);
    if (!removal.has(node) && !isInChain) fold(edit, route, removal, node, folded);
  }
  for (const block of new Set([...statements, ...removal.folded.keys()].map(({ parent }) => parent))) {
    if (block.type === 'BlockStatement' || block.type === 'ClassBody' || block.type === 'Program')
      tidyGaps(edit, removal, block.body);
  }
  removeProperties(edit, removal.properties);
  for (const [node, kept] of removal.reduced)
    edit.replace(node, ...(needsParentheses(kept, node) ? ['(', kept, ')'] : [kept]));
  for (const declarator of removal.emptied) {
    const { file, id, init } = declarator;
    if (!removal.has(declarator)) edit.replace({ file, start: id.end, end: init!.end });
  }
  for (const parameter of removal.unused) if (!removal.has(parameter)) edit.wrap(parameter, '_');
  checkNothingDangles(edit, statements, removal);
}

/** JavaScript would still parse, and fail only at the first request. */
function checkNothingDangles(edit: Editor, statements: Set<Node>, removal: Removal): void {
  const uses = [...statements].flatMap(declaredBy).flatMap(referencesTo);
  const left = uses.find((use) => removal.has(use) && edit.survives(use));
  if (left)
    throw new Error(
      `A fault in mcp-migrate would have left \`${left.name}\` undeclared in ${left.file.path}, so nothing was written`,
    );
}

function needsParentheses(kept: Node, place: Node): boolean {
  const isLoose = /^(Logical|Conditional|Assignment|Sequence)Expression$/.test(kept.type);
  return isLoose && place.parent.type === 'LogicalExpression';
}

/** What is left of an `if`, through any `else if` that is folded as well. */
function outcomeOf(removal: Removal, folded: Folded): Folded {
  const next = folded.kept && removal.folded.get(folded.kept as If);
  return next ? { ...folded, ...outcomeOf(removal, next) } : folded;
}

function keptStatements(removal: Removal, folded: Folded): Node[] {
  const { kept } = outcomeOf(removal, folded);
  return kept?.type === 'BlockStatement' ? kept.body : kept ? [kept] : [];
}

function isEmptied(removal: Removal, statement: Node): boolean {
  const folded = removal.folded.get(statement as If);
  if (!folded || removal.has(statement)) return removal.statements.has(statement);
  return (
    !outcomeOf(removal, folded).refuses && keptStatements(removal, folded).every((each) => isEmptied(removal, each))
  );
}

function fold(edit: Editor, route: Route, removal: Removal, node: If, folded: Folded): void {
  const { kept, refuses } = outcomeOf(removal, folded);
  const indent = indentOf(node);
  if (statementOf(node) !== node) {
    const isElse = node.parent.type === 'IfStatement' && node.parent.alternate === node;
    if (!kept && isElse) edit.replace({ file: node.file, start: (node.parent as If).consequent.end, end: node.end });
    else edit.replace(node, kept ?? '{}');
    return;
  }
  const statements = keptStatements(removal, folded);
  const moved =
    kept?.type === 'BlockStatement'
      ? statements.length && movedTo(indent, statements)
      : kept && { parts: [`\n${indentOf(kept)}`, kept], from: indentOf(kept), to: indent };
  const refusal = refuses ? [`\n${indent}`, ...notAllowed(route, removal, node, refuses)] : [];
  const gap = isEmptied(removal, node) ? undefined : gapAbove(node);
  const parts = [...(gap && !isFirstLeft(removal, node) ? [gap] : []), ...refusal, ...(moved ? [moved] : [])];
  if (node.parent.type === 'Program') edit.replace(node, ...parts);
  else edit.replace(linesOf(node), ...parts);
}

function isFirstLeft(removal: Removal, statement: Node): boolean {
  return siblingsOf(statement).find((each) => !isEmptied(removal, each)) === statement;
}

/** A block does not start with a blank line, and a paragraph that lost its first statement is still a paragraph. */
function tidyGaps(edit: Editor, removal: Removal, statements: Node[]): void {
  let hadGap = false;
  let isAfterImports = false;
  for (const statement of statements) {
    const gap = gapAbove(statement);
    if (isEmptied(removal, statement)) {
      hadGap ||= gap !== undefined;
      isAfterImports ||= followsImports(statement);
      continue;
    }
    const isFirst = isAfterImports || isFirstLeft(removal, statement);
    const lines = linesOf(statement);
    if (isFirst && gap && !removal.folded.has(statement as If)) edit.replace(gap);
    if (!isFirst && hadGap && !gap && startsLine(statement)) edit.replace(lines, '\n', lines);
    hadGap = isAfterImports = false;
  }
}

/** A client that opens a stream takes 405, and nothing else, to mean that there is none. */
function notAllowed(
  route: Route,
  removal: Removal,
  node: If,
  { handle, always }: NonNullable<Folded['refuses']>,
): Part[] {
  const { file } = node;
  const { semicolon, indent: step } = styleOf(file);
  const [request, response] = handle.arguments;
  const allow = `{ Allow: ${quoted(file, 'POST')} }`;
  const isNode = route.takesNodeRequest(handle);
  const answer: Part[] = isNode
    ? [response!, `.writeHead(405, ${allow}).end()${semicolon}`]
    : [`return new Response(null, { status: 405, headers: ${allow} })${semicolon}`];
  const indent = always ? indentOf(node) : indentOf(node) + step;
  const exit = isNode && !(always && endsFunction(removal, node)) ? [`\n${indent}return${semicolon}`] : [];
  if (always) return [...answer, ...exit];
  return [
    'if (',
    request!,
    `.method === ${quoted(file, 'GET')}) {\n${indent}`,
    ...answer,
    ...exit,
    `\n${indentOf(node)}}`,
  ];
}

function endsFunction(removal: Removal, statement: Node): boolean {
  const block = blockAfterFolding(statement, removal);
  const isLast = (node: Node): boolean =>
    node.parent.type !== 'BlockStatement' ||
    siblingsOf(node).every((each) => each.start <= node.start || isEmptied(removal, each));
  const chain = [statement, ...ancestors(statement).slice(0, ancestors(statement).indexOf(block))];
  if (!chain.every(isLast)) return false;
  return isFunction(block.parent) || (block.parent.type === 'TryStatement' && endsFunction(removal, block.parent));
}

/** A `return` that ended a branch has nothing left to skip. */
function dropLastReturns(removal: Removal): void {
  for (const folded of removal.folded.values()) {
    const last = folded.kept?.type === 'BlockStatement' ? folded.kept.body.at(-1) : undefined;
    if (last?.type === 'ReturnStatement' && !last.argument && endsFunction(removal, last)) removal.remove(last);
  }
}

/** A variable that several branches set is a constant once one branch is left. */
function joinDeclarations(edit: Editor, removal: Removal): void {
  const declarations = [...removal.folded.keys()]
    .flatMap(siblingsOf)
    .filter((each) => each.type === 'VariableDeclaration');
  for (const declaration of new Set(declarations)) {
    const [declarator, ...others] = declaration.declarations;
    const binding = variableOf(declarator!.id);
    if (
      !binding ||
      others.length ||
      removal.has(declaration) ||
      (declarator!.init && !removal.emptied.has(declarator!))
    )
      continue;
    const [first, ...rest] = referencesTo(binding).filter((each) => !removal.has(each));
    if (first?.parent.type !== 'AssignmentExpression' || !isWritten(first) || rest.some(isWritten)) continue;
    const statement = first.parent.parent;
    const isReadAfter = rest.every((each) => each.start >= statement.end);
    if (
      statement !== statementOf(first) ||
      !isReadAfter ||
      blockAfterFolding(statement, removal) !== declaration.parent
    )
      continue;
    removal.remove(declaration);
    edit.wrap(statement, 'const ');
  }
}

function removeProperties(edit: Editor, properties: Set<Node>): void {
  for (const object of new Set([...properties].map(({ parent }) => parent as NodeOf<'ObjectExpression'>))) {
    const { file } = object;
    const left = object.properties.filter((each) => !properties.has(each));
    if (!left.length) {
      edit.replace(object, object.parent.type === 'NewExpression' ? '' : '{}');
      continue;
    }
    const endOf = (property: Node): number =>
      property.end + (/^\s*,([ \t]*\/\/[^\r\n]*)?/.exec(file.text.slice(property.end, object.end))?.[0].length ?? 0);
    object.properties.forEach((property, index) => {
      const previous = object.properties[index - 1];
      if (properties.has(property))
        edit.replace({ file, start: previous ? endOf(previous) : object.start + 1, end: endOf(property) });
    });
    const [last, lastLeft] = [object.properties.at(-1)!, left.at(-1)!];
    const hadNoLastComma = endOf(last) === last.end && last !== lastLeft;
    if (hadNoLastComma && file.text[lastLeft.end] === ',')
      edit.replace({ file, start: lastLeft.end, end: lastLeft.end + 1 });
  }
}

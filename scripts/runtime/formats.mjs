// Turns a runtime file into the JavaScript that a person would have written, comments and blank lines included.
import { format } from 'prettier';
import ts from 'typescript';

const BLANK_LINE = '//<blank>';
const PRETTIER = { parser: 'babel', printWidth: 120, singleQuote: true };

export function parse(text) {
  return ts.createSourceFile('file.ts', text, ts.ScriptTarget.Latest, true);
}

export function isExported(statement) {
  return statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword) ?? false;
}

export function isType(statement) {
  return ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement);
}

export function declaredNames(statement) {
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [statement];
  return declarations.map(({ name }) => name.text);
}

/** Each edit is `[start, end, text]`, and none overlap. */
export function applyEdits(text, edits) {
  const lastFirst = edits.toSorted(([a], [b]) => b - a);
  return lastFirst.reduce((result, [start, end, insert]) => result.slice(0, start) + insert + result.slice(end), text);
}

/** TypeScript would drop the comment above an overload or a type import, which describes what stays. */
function withoutTypeStatements(text) {
  const edits = parse(text).statements.flatMap((statement) => {
    const isOverload = ts.isFunctionDeclaration(statement) && !statement.body;
    const isTypeImport = ts.isImportDeclaration(statement) && statement.importClause?.isTypeOnly;
    if (isOverload || isTypeImport) return [[statement.getStart(), statement.end + 1, '']];
    if (!isType(statement)) return [];
    return [[statement.getStart(undefined, true), statement.end + 1, '']];
  });
  return applyEdits(text, edits);
}

export async function toEsm(source) {
  const marked = withoutTypeStatements(source).replace(/^(?=\n)/gm, BLANK_LINE);
  const compilerOptions = { target: 'ES2022', module: 'ESNext', verbatimModuleSyntax: true };
  const { outputText } = ts.transpileModule(marked, { compilerOptions });
  return format(outputText.replace(new RegExp(`^ *${BLANK_LINE}$`, 'gm'), ''), PRETTIER);
}

function requireOf({ importClause, moduleSpecifier }) {
  const call = `require(${moduleSpecifier.getText()});`;
  if (!importClause) return call;
  const { name, namedBindings } = importClause;
  const whole = name ?? namedBindings.name;
  if (whole) return `const ${whole.text} = ${call}`;
  return `const ${namedBindings.getText().replaceAll(' as ', ': ').replaceAll('\n', ' ')} = ${call}`;
}

export async function toCjs(esm) {
  const exported = [];
  const edits = parse(esm).statements.flatMap((statement) => {
    const start = statement.getStart();
    if (ts.isImportDeclaration(statement)) return [[start, statement.end, requireOf(statement)]];
    if (!isExported(statement)) return [];
    exported.push(...declaredNames(statement));
    return [[start, start + 'export '.length, '']];
  });
  return format(`'use strict';\n${applyEdits(esm, edits)}\nmodule.exports = { ${exported.join(', ')} };\n`, PRETTIER);
}

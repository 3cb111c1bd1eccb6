// Marks the parts of a file that follow the project's style, so that copying it needs no parser.
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import ts from 'typescript';
import { applyEdits, declaredNames, isExported, isType, parse } from './formats.mjs';

/** Private-use characters, which no runtime file contains. */
export const MARKS = { quote: '\uE000', semicolon: '\uE001', extension: '\uE002' };

function isSpecifier(literal) {
  const { parent } = literal;
  const callee = ts.isCallExpression(parent) && parent.expression.getText();
  return ts.isImportDeclaration(parent) || callee === 'require' || callee === 'import';
}

/** A semicolon that ends its line, where the next line cannot be read as a continuation. */
function endsInOptionalSemicolon(node, text) {
  if (text[node.end - 1] !== ';' || ts.isEmptyStatement(node)) return false;
  const rest = text.slice(node.end);
  const nextCode = rest.replace(/^(\s|\/\/.*|\/\*[^]*?\*\/)*/, '');
  return /^ *(\/\/.*)?\n/.test(rest) && !/^[([`+\-*/<]/.test(nextCode);
}

/** `file` is the path inside runtime/, without its extension. */
export function templateOf(file, text) {
  const edits = new Map();
  const specifiers = new Set();
  const visit = (node) => {
    if (ts.isStringLiteral(node)) {
      if (isSpecifier(node)) specifiers.add(node.text);
      let inner = node.getText().slice(1, -1);
      if (isSpecifier(node) && inner.startsWith('.')) inner = inner.replace(/\.js$/, MARKS.extension);
      if (!/['"]/.test(inner)) edits.set(node.end, [node.getStart(), node.end, MARKS.quote + inner + MARKS.quote]);
    } else if (endsInOptionalSemicolon(node, text)) {
      edits.set(node.end, [node.end - 1, node.end, MARKS.semicolon]);
    }
    ts.forEachChild(node, visit);
  };
  visit(parse(text));

  const local = [...specifiers].filter((specifier) => specifier.startsWith('.'));
  const external = [...specifiers].filter((specifier) => !local.includes(specifier) && !isBuiltin(specifier));
  return {
    text: applyEdits(text, [...edits.values()]),
    imports: local.map((specifier) => posix.join(posix.dirname(file), specifier.slice(0, -'.js'.length))),
    packages: [...new Set(external.map((specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0]))],
  };
}

export function exportsOf(source) {
  return parse(source).statements.flatMap((statement) => {
    if (ts.isExportDeclaration(statement) || ts.isExportAssignment(statement)) {
      throw new Error(`Runtime files export only declarations, not: ${statement.getText()}`);
    }
    return isExported(statement) ? declaredNames(statement).map((name) => ({ name, isType: isType(statement) })) : [];
  });
}

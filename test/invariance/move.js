// Moves what a statement computes into a new function, in its own file or in another. The program does the same as before.
import { basename } from 'node:path';
import { bindingOf, isReassigned, isVariable } from '../../analysis/syntax/scope.js';
import { enclosingFunction, isFunction, isWritten } from '../../analysis/syntax/tree.js';
import { edited, isWithin, sourcesOf } from './source.js';

const NEEDS_ITS_PLACE = /\b(this|super|yield|arguments|require|module|exports|import)\b/;

function candidatesIn(file) {
  const expressions = [
    ...file.nodesOf('ExpressionStatement').map(({ expression }) => expression),
    ...file.nodesOf('IfStatement').map(({ test }) => test),
    ...file.nodesOf('VariableDeclarator').map(({ init }) => init),
  ];
  const doesSomething = (node) => node && !isFunction(node) && !/^(Literal|Identifier)$/.test(node.type);
  return expressions.filter(
    (node) => doesSomething(node) && !NEEDS_ITS_PLACE.test(file.text.slice(node.start, node.end)),
  );
}

/** The bindings from outside that the expression uses, or `undefined` if an argument could not stand for one. */
function bindingsUsedBy(node) {
  const uses = node.file.nodesOf('Identifier').filter((each) => isWithin(each, node) && isVariable(each));
  const outer = uses.filter(
    (each) => bindingOf(each) && bindingOf(each).kind !== 'type' && !isWithin(bindingOf(each).identifier, node),
  );
  const needsVariable = (use) => {
    const binding = bindingOf(use);
    const isSetLater = isReassigned(binding) || (binding.kind === 'const' && binding.declaration.end >= node.end);
    return isWritten(use) || (isSetLater && enclosingFunction(use) !== enclosingFunction(node));
  };
  return outer.some(needsVariable) ? undefined : [...new Set(outer.map(bindingOf))];
}

/** `isChosen` is asked of each expression that can move, inner ones first. */
export function moveStatements(files, isChosen, { toOtherFile }) {
  const result = { ...files };
  for (const file of sourcesOf(files)) {
    const textOf = ({ start, end }) => file.text.slice(start, end);
    const imports = file.nodesOf('ImportDeclaration');
    const leavesFile = toOtherFile && imports.length > 0;
    const isVisibleThere = ({ kind, scope }) => (leavesFile ? kind === 'import' : scope.type === 'Program');
    const moves = [];
    for (const node of candidatesIn(file).sort((a, b) => a.end - a.start - (b.end - b.start))) {
      const bindings = bindingsUsedBy(node);
      if (!bindings || moves.some((move) => isWithin(move, node)) || !isChosen(node)) continue;
      const awaits = file
        .nodesOf('AwaitExpression')
        .some((each) => isWithin(each, node) && enclosingFunction(each) === enclosingFunction(node));
      const name = `moved${moves.length}`;
      const call = `${name}(${bindings.filter((each) => !isVisibleThere(each)).map((each) => each.name)})`;
      const helper = `${awaits ? 'async ' : ''}function ${call} {\n  return ${textOf(node)};\n}\n`;
      moves.push({ start: node.start, end: node.end, text: awaits ? `await ${call}` : call, name, helper });
    }
    if (moves.length === 0) continue;
    let ending = moves.map(({ helper }) => helper).join('\n');
    if (leavesFile) {
      const other = file.name.replace(/(?=\.[^/]*$)/, '-moved');
      result[other] =
        `${imports.map(textOf).join('\n')}\n\n${moves.map(({ helper }) => `export ${helper}`).join('\n')}`;
      ending = `import { ${moves.map(({ name }) => name)} } from './${basename(other).replace(/ts$/, 'js')}';\n`;
    }
    result[file.name] = `${edited(file, moves)}\n${ending}`;
  }
  return result;
}

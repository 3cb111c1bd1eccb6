// Collects the words around an error number. A name or a message says more than a comment.
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { ancestors, descendants, enclosingFunction, isClass, keyOf, nameOf } from '../syntax/tree.js';
import { statementOf, stringOf, textOf, withWrappers } from '../syntax/tree.js';
import type { Check } from './checks.js';
import { wordsOf } from './meanings.js';

const SAYS_NOTHING = /^((default|json|rpc|mcp|error|err|status|code|value|\d) ?)*$/;

/** The name of the constant, enum member or table entry that holds the number, if it tells anything. */
export function nameOfNumber(number: Node): string {
  const { parent } = withWrappers(number);
  const name = parent.type === 'TSEnumMember' ? keyOf({ key: parent.id, computed: false }) : nameOf(number);
  const words = wordsOf(name ?? '');
  return SAYS_NOTHING.test(words) ? '' : words;
}

/** What the error that carries the number says: its message, the keys of its data, its class. */
export function messageBeside(number: Node): string {
  const outer = withWrappers(number);
  const { parent } = outer;
  if (parent.type === 'Property' && parent.key === outer) return textIn([parent.value]);
  const owner = ancestors(number).find((each) => isClass(each) || each.type === 'TSInterfaceDeclaration');
  const ownerName = wordsOf((owner && 'id' in owner && owner.id?.name) || '');
  const typeName = / (error|exception)$/.test(ownerName) ? ownerName : '';
  if (parent.type === 'Property' && parent.parent.type === 'ObjectExpression') {
    const fields = parent.parent.properties.filter((each) => {
      return each.type === 'Property' && /^(message|msg|name|data|reason|description)$/.test(keyOf(each) ?? '');
    });
    return textIn(fields) || nameOfNumber(parent.parent) || typeName;
  }
  if (parent.type !== 'CallExpression' && parent.type !== 'NewExpression') return typeName;
  return textIn(parent.arguments.filter((each) => each !== outer)) || typeName;
}

/** The strings and property names in these nodes. */
function textIn(nodes: Node[]): string {
  const parts = nodes
    .flatMap((node) => descendants(definitionOf(node.type === 'Property' ? node.value : node)))
    .map((node) => {
      if (node.type === 'TemplateElement') return node.value.raw;
      if (node.type === 'Property') return keyOf(node);
      return node.type === 'Literal' ? stringOf(node) : undefined;
    });
  return wordsOf(parts.join(' '));
}

/** Comments on the node's line, or alone on the line above. */
export function commentsAt({ file, start }: Node): string {
  const { line } = file.positionOf(start);
  const near = file.comments.filter((comment) => {
    if (Math.abs(comment.end - start) > 600) return false;
    const standsAlone = /(^|\n)[ \t]*$/.test(file.text.slice(Math.max(comment.start - 200, 0), comment.start));
    const last = file.positionOf(comment.end).line;
    return last === line || (last === line - 1 && standsAlone);
  });
  return wordsOf(near.map(({ value }) => value).join(' '));
}

/** What is said where a check holds, nearest first: its branch, its comments, the name of its result, its test. */
export function wordsAround(check: Check): string[] {
  const { site, code, form } = check;
  const said = form === 'assertion' ? messageBeside(code) : wordsOf(outcomeOf(site));
  return [said, commentsAt(code), ...(form === 'assertion' ? testTitlesOf(site) : [])].filter(Boolean);
}

const LONGEST_BRANCH = 300;

function outcomeOf(site: Node): string {
  if (site.type === 'SwitchCase') return site.consequent.map(textOf).join(' ').slice(0, LONGEST_BRANCH);
  let test: Node = site;
  while (/^(Logical|Unary)Expression$/.test(test.parent.type)) test = test.parent;
  const { parent } = test;
  if (parent.type === 'IfStatement' || parent.type === 'ConditionalExpression') {
    const isNegative = site.type === 'BinaryExpression' && site.operator.startsWith('!');
    const branch = isNegative ? parent.alternate : parent.consequent;
    return branch ? textOf(branch).slice(0, LONGEST_BRANCH) : '';
  }
  const returning = parent.type === 'ReturnStatement' || parent.type === 'ArrowFunctionExpression';
  return nameOf(returning ? (enclosingFunction(test) ?? test) : test) ?? '';
}

function testTitlesOf(site: Node): string[] {
  return ancestors(statementOf(site)).flatMap((node) => {
    const title = node.type === 'CallExpression' ? stringOf(node.arguments[0]) : undefined;
    return title ? wordsOf(title) : [];
  });
}

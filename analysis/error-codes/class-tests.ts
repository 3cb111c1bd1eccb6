// Places that take an error to be of one of the SDK's classes.
import { derive, type Facts } from '../flow/facts.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { ancestors, contains, methodCall, statementOf, textOf } from '../syntax/tree.js';
import { expectedOf } from './checks.js';

export interface ClassTest {
  /** An `instanceof`, a `toBeInstanceOf` or a cast. */
  site: Node;
  /** The class, as written. */
  name: Node;
  /** The class, as the SDK exports it. */
  path: string;
  error: Node;
}

const ERROR_CLASS = /^(Mcp|Protocol|Sdk|SdkHttp|StreamableHTTP|Sse)Error$/;

export const classTestsOf = derive((facts): ClassTest[] =>
  facts.files
    .filter(({ text }) => /(Mcp|Protocol|Sdk|SdkHttp|StreamableHTTP|Sse)Error/.test(text))
    .flatMap(({ nodes }) => nodes)
    .flatMap((site) => {
      const [error, name] = partsOf(site);
      const [value] = name ? facts.sdkValuesOf(name, ERROR_CLASS) : [];
      return error && name && value ? { site, name, path: value.path, error } : [];
    }),
);

function partsOf(site: Node): [error?: Node, name?: Node] {
  if (site.type === 'BinaryExpression' && site.operator === 'instanceof') return [site.left, site.right];
  if (site.type === 'TSAsExpression' && site.typeAnnotation.type === 'TSTypeReference') {
    return [site.expression, site.typeAnnotation.typeName];
  }
  const matcher = methodCall(site);
  return matcher?.name === 'toBeInstanceOf' ? [expectedOf(matcher.call), matcher.call.arguments[0]] : [];
}

export function isSameError(a: Node, b: Node): boolean {
  return textOf(definitionOf(a)) === textOf(definitionOf(b));
}

/** The class tests that hold where this expression for an error stands. */
export function classTestsOver(facts: Facts, error: Node): ClassTest[] {
  return classTestsOf(facts).filter((test) => {
    if (test.site.file !== error.file || !isSameError(test.error, error)) return false;
    if (test.site.type !== 'TSAsExpression') return test.site.start < error.start && governs(test.site, error);
    return contains(error, test.site) || isDeclaredBy(error, test.site);
  });
}

/** As in `const failure = error as McpError`. */
function isDeclaredBy(error: Node, { parent }: Node): boolean {
  return parent.type === 'VariableDeclarator' && textOf(parent.id) === textOf(error) && governs(parent, error);
}

function governs(test: Node, node: Node): boolean {
  const statement = statementOf(test);
  const isNegated = test.parent.type === 'UnaryExpression';
  if (isNegated || test.type !== 'BinaryExpression') return contains(statement.parent, node);
  for (const outer of ancestors(test)) {
    if (outer.type === 'LogicalExpression') {
      if (contains(outer, node)) return outer.operator === '&&';
    } else if (outer.type === 'IfStatement' || outer.type === 'ConditionalExpression') {
      return contains(outer.consequent, node);
    } else {
      // `assert(error instanceof McpError)` holds for the rest of its block.
      return outer.type === 'CallExpression' && contains(statement.parent, node);
    }
  }
  return false;
}

import type { TSESTree } from '@typescript-eslint/types';
import type { SourceFile } from './source-file.js';

/** The tree that ESLint rules get, with node types as plain strings so that no enum has to be loaded. */
type Plain<T extends TSESTree.Node> = {
  [Key in Exclude<keyof T, 'type' | 'loc' | 'range' | 'parent'>]: Child<T[Key]>;
} & Located<`${T['type']}`>;

type Child<T> = T extends { type: infer Type extends TSESTree.AST_NODE_TYPES }
  ? NodeMap[`${Type}`]
  : T extends (infer Item)[]
    ? Child<Item>[]
    : T;

export interface Span {
  start: number;
  end: number;
}

interface Located<Type> extends Span {
  type: Type;
  /** Missing on the program alone: walk up with `ancestors`, which stops there. */
  parent: Node;
  file: SourceFile;
  /** The node's position in its file's pre-order walk, for side tables. */
  serial: number;
}

export type NodeType = `${TSESTree.Node['type']}`;
type NodeMap = { [Each in TSESTree.Node as `${Each['type']}`]: Plain<Each> };
export type NodeOf<Type extends NodeType> = NodeMap[Type];
export type Node = NodeMap[NodeType];

export type Identifier = NodeOf<'Identifier'>;
export type Member = NodeOf<'MemberExpression'>;
export type Call = NodeOf<'CallExpression'>;
export type Invocation = NodeOf<'CallExpression' | 'NewExpression'>;
export type FunctionNode = NodeOf<'FunctionDeclaration' | 'FunctionExpression' | 'ArrowFunctionExpression'>;
export type ClassNode = NodeOf<'ClassDeclaration' | 'ClassExpression'>;

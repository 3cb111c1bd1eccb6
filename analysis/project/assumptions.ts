// `mcp-migrate-assume` comments: what a maintainer knows and no analysis can.
import type { Node, Span } from '../syntax/nodes.js';
import type { SourceFile } from '../syntax/source-file.js';
import { contains } from '../syntax/tree.js';

export const ASSUMPTION_MARK = 'mcp-migrate-assume';
export const ASSUMPTION_KINDS = ['no-effect', 'resettable', 'sessions-only', 'few-rounds', 'works-with-sdk-2'] as const;
export type AssumptionKind = (typeof ASSUMPTION_KINDS)[number];

/** One comment as it is written, which may be wrong in any part. */
export interface Assumption {
  file: SourceFile;
  comment: Span;
  kind: string;
  reason: string;
  /** The statement, class member or property right below it. */
  target: Node | undefined;
}

const SYNTAX = new RegExp(`^[\\s*]*${ASSUMPTION_MARK}\\b[ \\t]*([^\\s:]*)[ \\t]*:?([^]*)$`);
/** As the comment to paste has it. */
const PLACEHOLDER = /^<[^<>]*>$/;
const HOLDS_A_LIST = /^(BlockStatement|Program|SwitchCase|StaticBlock|ClassBody|ObjectExpression)$/;

const parsed = new WeakMap<SourceFile, Assumption[]>();

export function assumptionsIn(file: SourceFile): Assumption[] {
  let found = parsed.get(file);
  if (!found) parsed.set(file, (found = file.text.includes(ASSUMPTION_MARK) ? parse(file) : []));
  return found;
}

function parse(file: SourceFile): Assumption[] {
  return file.comments.flatMap(({ start, end, value }) => {
    const [, kind, reason] = SYNTAX.exec(value) ?? [];
    if (kind === undefined) return [];
    const comment = { start, end };
    const words = reason!.replace(/\s*\n[\s*]*/g, ' ').trim();
    return { file, comment, kind, reason: PLACEHOLDER.test(words) ? '' : words, target: below(file, comment) };
  });
}

/** Only other comments may stand between. One that ends a line of code is about that line, and has no target. */
function below(file: SourceFile, comment: Span): Node | undefined {
  const { text, comments, nodes } = file;
  if (text.slice(text.lastIndexOf('\n', comment.start) + 1, comment.start).trim()) return undefined;
  const skipSpace = (offset: number): number => text.length - text.slice(offset).trimStart().length;
  let offset = skipSpace(comment.end);
  for (const { start, end } of comments) if (start === offset) offset = skipSpace(end);
  return nodes.find((node) => node.start === offset && canBeAssumed(node));
}

function canBeAssumed(node: Node): boolean {
  return node.type !== 'Program' && HOLDS_A_LIST.test(node.parent.type);
}

/** The statement or class member above which a comment about this node belongs. */
export function placeOfAssumption(node: Node): Node {
  let at = node;
  while (at.type !== 'Program' && (!canBeAssumed(at) || at.parent.type === 'ObjectExpression')) at = at.parent;
  return at;
}

/** The innermost comment of this kind that covers the node and gives a reason. */
export function assumptionOver(node: Node, kind: AssumptionKind): Assumption | undefined {
  return assumptionsIn(node.file).findLast((each) => {
    return each.kind === kind && each.reason !== '' && each.target !== undefined && contains(each.target, node);
  });
}

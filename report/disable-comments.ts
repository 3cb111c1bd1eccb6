// ESLint's disable comments, read as ESLint reads them, so that `check` and the plugin agree.
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Finding } from '../rules/rule.js';

/** What stands before a rule's id in an ESLint config or comment. */
export const RULE_PREFIX = 'mcp-migrate';

interface Directive {
  label: string;
  /** The rules that it names. With none, it means all. */
  list: string;
  start: number;
  end: number;
}

const DIRECTIVE = /^(eslint(?:-enable|-disable(?:(?:-next)?-line)?)?)(?:\s+|$)/;
const JUSTIFICATION = /\s-{2,}\s/;

const known = new WeakMap<SourceFile, Directive[]>();

export function isSuppressed({ rule, node, span = node }: Finding): boolean {
  const { file } = node;
  const name = `${RULE_PREFIX}/${rule.id}`;
  const lineOf = (offset: number): number => file.positionOf(offset).line;
  let isInDisabledBlock = false;
  for (const { label, list, start, end } of directivesOf(file)) {
    if (label === 'eslint') {
      if (turnsOff(list, name)) return true;
    } else if (!covers(list, name)) {
      continue;
    } else if (label === 'eslint-disable-line') {
      if (lineOf(start) === lineOf(end) && lineOf(start) === lineOf(span.start)) return true;
    } else if (label === 'eslint-disable-next-line') {
      if (lineOf(end) + 1 === lineOf(span.start)) return true;
    } else if (start <= span.start) {
      isInDisabledBlock = label === 'eslint-disable';
    }
  }
  return isInDisabledBlock;
}

function directivesOf(file: SourceFile): Directive[] {
  if (!known.has(file)) known.set(file, file.text.includes('eslint') ? readDirectives(file) : []);
  return known.get(file)!;
}

function readDirectives(file: SourceFile): Directive[] {
  return file.comments.flatMap(({ type, value, start, end }) => {
    const text = value.split(JUSTIFICATION, 1)[0]!.trim();
    const [opening, label] = DIRECTIVE.exec(text) ?? [];
    if (!opening || !label || (type === 'Line' && !label.endsWith('-line'))) return [];
    return { label, list: text.slice(opening.length), start, end };
  });
}

function covers(list: string, name: string): boolean {
  const names = list.split(',').flatMap((item) => item.trim().replace(/^(['"])(.*)\1$/s, '$2') || []);
  return names.length === 0 || names.includes(name);
}

/** Reads a comment such as `eslint mcp-migrate/prefer-stateless: "off"`. */
function turnsOff(settings: string, name: string): boolean {
  return new RegExp(`(^|[\\s,'"])${name}['"]?\\s*:\\s*\\[?\\s*['"]?(off|0)\\b`).test(settings);
}

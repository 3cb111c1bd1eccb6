const MAX_BRACKET_DEPTH = 500;

/** Rough shares of the parser's stack. It overflows at several times the limit. */
const BRACKET_COST = 32;
const PREFIX_COST = 4;
const INFIX_COST = 1;
const LIMIT = MAX_BRACKET_DEPTH * BRACKET_COST;

const TOKEN = new RegExp(
  [
    /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
    /'[^'\\\n]*(?:\\[^][^'\\\n]*)*'|"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|`[^`\\]*(?:\\[^][^`\\]*)*`/,
    /\/(?<=(?:[(,=:&|!?[;]|=>|return|^|\n)[ \t]{0,80}\/)(?!>)(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\[\n]){1,500}\//,
    // A line break between two words ends a statement that has no semicolon.
    /\n(?<=[\w)\]}'"`]\r?\n)\s*(?!else)(?=[\w$])/,
    /\b(?:else|new|typeof|void|delete|await|yield|do|in|instanceof|as|satisfies)\b/,
    /<\/|\/>|[()[\]{};,=?!<~.+*|&%^>/:-]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

const INFIX = /^([.+*|&%^>/:`-]|(in|instanceof|as|satisfies)$)/;
const OPENER_OF: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

/** A template counts as an operator, since it may be tagged. */
const isTextOrComment = (token: string): boolean => token.length > 1 && `'"/`.includes(token[0]!);

/**
 * Why the text must not be parsed, if so. The native parser recurses, and when its stack overflows the process dies with
 * no message, so nesting is estimated from the tokens beforehand.
 */
export function nestingRefusal(text: string): string | undefined {
  if (text.length < MAX_BRACKET_DEPTH) return undefined;
  const open: { bracket: string; costOutside: number }[] = [];
  let floor = 0;
  let cost = 0;
  TOKEN.lastIndex = 0;
  for (let match; cost <= LIMIT && (match = TOKEN.exec(text));) {
    const token = match[0];
    switch (token) {
      case '(':
      case '[':
      case '{':
        open.push({ bracket: token, costOutside: cost });
        floor = cost += BRACKET_COST;
        break;
      case ')':
      case ']':
      case '}': {
        // Text that was taken for code, as in JSX, may have left other brackets open.
        const index = open.findLastIndex(({ bracket }) => bracket === OPENER_OF[token]);
        if (index === -1) break;
        // Each call or index in a chain is a level of the tree.
        cost = open[index]!.costOutside + (token === '}' ? 0 : INFIX_COST);
        open.length = index;
        floor = index > 0 ? open[index - 1]!.costOutside + BRACKET_COST : 0;
        break;
      }
      case ';':
      case ',':
        if (!/^\s*else\b/.test(text.slice(TOKEN.lastIndex, TOKEN.lastIndex + 40))) cost = floor;
        break;
      case '</':
      case '/>':
        cost = Math.max(cost - PREFIX_COST - 2 * INFIX_COST, floor);
        break;
      default:
        if (token[0] === '\n') cost = floor;
        else if (!isTextOrComment(token)) cost += INFIX.test(token) ? INFIX_COST : PREFIX_COST;
    }
  }
  return cost > LIMIT
    ? `it nests over ${MAX_BRACKET_DEPTH} brackets deep, or chains thousands of operators`
    : undefined;
}

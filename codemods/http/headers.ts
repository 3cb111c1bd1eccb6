import { textOf } from '../../analysis/syntax/tree.js';
import { requireMcpHeaders } from '../../rules/require-mcp-headers.js';
import { quoted, startsLine, indentOf } from '../edit/style.js';
import type { Codemod } from '../migration.js';

/** Adds the headers of 2026-07-28 to literal CORS lists, in the case that the list is written in. */
export const allowMcpHeaders: Codemod = ({ review, edit }) => {
  for (const { subject } of review.findingsOf(requireMcpHeaders)) {
    if (!subject) continue;
    const { node, names } = subject;
    const isLowerCase = names.length > 0 && names.every((name) => name === name.toLowerCase());
    const missing = subject.missing.map((name) => (isLowerCase ? name.toLowerCase() : name));
    if (node.type === 'ArrayExpression') {
      const last = node.elements.at(-1);
      const separator = last && startsLine(last) ? `,\n${indentOf(last)}` : ', ';
      edit.addItem(node, missing.map((name) => quoted(node.file, name)).join(separator));
    } else {
      const separator = /,\S/.test(textOf(node)) ? ',' : ', ';
      const isEmpty = node.end - node.start === 2;
      edit.insert(node.file, node.end - 1, isEmpty ? '' : separator, missing.join(separator));
    }
  }
};

import { SourceFile } from '../../analysis/syntax/source-file.js';

const isOwnSource = (name) => /\.[cm]?[jt]sx?$/.test(name) && !/(^|\/)mcp-runtime\//.test(name);

export function sourcesOf(files) {
  const names = Object.keys(files).filter(isOwnSource);
  return names.map((name) => new SourceFile(name, name, files[name]));
}

/** `edits` are `{ start, end, text }`. Of two that start together, the first counts. */
export function edited({ text }, edits) {
  const distinct = edits.filter((edit, index) => edits.findIndex(({ start }) => start === edit.start) === index);
  const backwards = distinct.sort((a, b) => b.start - a.start);
  return backwards.reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

export const isWithin = (inner, outer) => inner.start >= outer.start && inner.end <= outer.end;

import { expect, test } from 'vitest';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import { Editor } from '../../codemods/edit/editor.js';
import { quoted, styleOf } from '../../codemods/edit/style.js';

function edited(text, change) {
  const file = new SourceFile('/a.ts', 'a.ts', text);
  const edit = new Editor();
  change(edit, file);
  return edit.textOf(file);
}

test('edits nest, whichever comes first', () => {
  const changes = [
    (edit, file) => edit.replace(file.identifiersNamed('b')[0], 'B'),
    (edit, file) =>
      edit.replace(
        file.nodesOf('CallExpression')[0],
        'swap(',
        file.identifiersNamed('c')[0],
        ', ',
        file.identifiersNamed('b')[0],
        ')',
      ),
    (edit, file) => edit.wrap(file.ast.body[0], '/* 1 */ '),
  ];
  for (const order of [changes, changes.toReversed()]) {
    expect(edited('a(b, c)', (edit, file) => order.forEach((change) => change(edit, file)))).toBe('/* 1 */ swap(c, B)');
  }
});

test('a later edit of a node encloses an earlier one', () => {
  const wrapTwice = (edit, file) =>
    ['in(', 'out('].forEach((open) => edit.wrap(file.identifiersNamed('b')[0], open, ')'));
  expect(edited('a = b;', wrapTwice)).toBe('a = out(in(b));');
});

test('edits that overlap in part are refused', () => {
  const overlap = (edit, file) => [0, 2].forEach((start) => edit.replace({ file, start, end: start + 3 }, 'x'));
  expect(() => edited('a + b', overlap)).toThrow('overlap');
});

test('a name survives only where it is kept', () => {
  edited('a(b, c);', (edit, file) => {
    const [b, c] = ['b', 'c'].map((name) => file.identifiersNamed(name)[0]);
    edit.replace(file.nodesOf('CallExpression')[0], c);
    expect([edit.survives(b), edit.survives(c)]).toEqual([false, true]);
  });
});

test('moved code is reindented, but not inside a template', () => {
  const move = (edit, file) =>
    edit.replace(file.ast.body[0], '{\n\t', { parts: [file.ast.body[0]], from: '', to: '\t' }, '\n}');
  expect(edited('f(\r\n\t`a\r\nb`,\r\n)', move)).toBe('{\r\n\tf(\r\n\t\t`a\r\nb`,\r\n\t)\r\n}');
});

test('statements go above comments and below trailing ones, after a BOM and a shebang', () => {
  const around = (edit, file) => {
    edit.insertBefore(file.ast.body[0], 'before();');
    edit.insertAfter(file.ast.body[0], 'after();');
  };
  expect(edited('\uFEFF#!/bin/node\n// About a.\na(); // Why.', around)).toBe(
    '\uFEFF#!/bin/node\nbefore();\n// About a.\na(); // Why.\nafter();',
  );
});

test("new strings follow the file's quotes and stay text", () => {
  const file = new SourceFile('/a.ts', 'a.ts', "if (a) {\n    b('c')\n}\n");
  expect(styleOf(file)).toEqual({ quote: "'", semicolon: '', indent: '    ', eol: '\n', hasTightBraces: false });
  const awkward = 'it\'s "x" \\" \\\n${y}';
  expect(new SourceFile('/b.ts', 'b.ts', `f(${quoted(file, awkward)})`).nodesOf('Literal')[0].value).toBe(awkward);
});

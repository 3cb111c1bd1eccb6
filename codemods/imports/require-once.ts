// Compiled CommonJS holds each module of SDK 1 in a variable, and several of those modules are one in SDK 2.
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { Identifier, Node } from '../../analysis/syntax/nodes.js';
import { bindingOf, lookUp, referencesTo } from '../../analysis/syntax/scope.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import { stringOf, textOf } from '../../analysis/syntax/tree.js';
import { Editor } from '../edit/editor.js';
import { rename } from './write-lists.js';

interface Require {
  statement: Node;
  target: Node;
  call: Node;
  module: string;
}

/** Later loads of a package give way to the first variable that holds it whole. */
export function requireOnce(original: SourceFile, text: string): string {
  const holdsSdk1 = ({ target, module }: Require): boolean => target.type === 'Identifier' && module.startsWith(SDK_1);
  if (!original.text.includes('require(') || !requiresIn(original).some(holdsSdk1)) return text;
  const file = new SourceFile(original.path, original.name, text);
  const edit = new Editor();
  const holders = new Map<string, Identifier>();
  for (const { statement, target, call, module } of requiresIn(file)) {
    const holder = holders.get(module);
    if (!holder) {
      if (target.type === 'Identifier') holders.set(module, target);
      continue;
    }
    const binding = target.type === 'Identifier' ? bindingOf(target) : undefined;
    const uses = binding && referencesTo(binding);
    if (uses?.every((use) => lookUp(holder.name, use)?.identifier === holder)) {
      for (const use of uses) rename(edit, use, holder.name);
      edit.removeStatement(statement);
    } else edit.replace(call, holder.name);
  }
  return edit.files.length ? edit.textOf(file) : text;
}

/** Each `const … = require(…)` of the SDK at the top level. */
function requiresIn(file: SourceFile): Require[] {
  return (file.problem ? [] : file.ast.body).flatMap((statement): Require | [] => {
    if (statement.type !== 'VariableDeclaration' || statement.kind !== 'const') return [];
    const [first, second] = statement.declarations;
    const call = first?.init;
    if (second || call?.type !== 'CallExpression' || textOf(call.callee) !== 'require') return [];
    const module = stringOf(call.arguments[0]);
    return module?.startsWith('@modelcontextprotocol/') ? { statement, target: first!.id, call, module } : [];
  });
}

import { receiverOf } from '../../analysis/receivers.js';
import type { Call, Node } from '../../analysis/syntax/nodes.js';
import { ancestors, contains, methodCall, unwrap } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, quoted, startsLine } from '../edit/style.js';
import type { Migration } from '../migration.js';

/** Turns `receiver.method(...args)` into `helper(receiver, key, ...args)`, keeping the arguments as they are laid out. */
export function callHelperInstead(migration: Migration, call: Call, helper: string, key?: string): void {
  const { facts, edit, imports } = migration;
  const receiver = receiverOf(facts, call)!;
  const keys = key === undefined ? [] : [quoted(call.file, key)];
  if (receiver.kind === 'bound') {
    for (const bind of receiver.binds) {
      const bound = key === undefined ? '' : `, ${quoted(bind.file, key)}`;
      edit.replace(bind, `${imports.runtime(bind, helper)}.bind(null, `, bind.arguments[0]!, `${bound})`);
    }
    return;
  }

  const via: Part[] =
    receiver.kind === 'object' ? [receiver.node] : [`{ mcpReq: { ${receiver.method}: `, call.callee, ' } }'];
  const [first] = call.arguments;
  const gap = first && startsLine(first) ? `\n${indentOf(first)}` : '';
  const leading = [gap, ...via, ...keys.map((each) => `,${gap || ' '}${each}`)];
  const rest: Part[] = first
    ? [gap ? ',' : ', ', { file: call.file, start: afterParenthesis(call), end: call.end }]
    : [')'];
  edit.replace(call, `${imports.runtime(call, helper)}(`, ...leading, ...rest);
  if (receiver.kind === 'object') keepShortCircuit(migration, call, receiver.node);
}

function afterParenthesis({ file, callee, typeArguments }: Call): number {
  const isInComment = (offset: number): boolean =>
    file.comments.some(({ start, end }) => start <= offset && offset < end);
  let offset = file.text.indexOf('(', (typeArguments ?? callee).end);
  while (isInComment(offset)) offset = file.text.indexOf('(', offset + 1);
  return offset + 1;
}

/** `server?.elicitInput()` gives undefined where there is no server, and so must its replacement. */
function keepShortCircuit({ edit }: Migration, call: Call, receiver: Node): void {
  const isOptional = (node: Node): boolean => {
    const bare = unwrap(node);
    return bare.type === 'MemberExpression' && (bare.optional || isOptional(bare.object));
  };
  const chain = ancestors(call).find(({ type }) => type === 'ChainExpression');
  if (!chain || chain.start !== call.start || !contains(chain, call) || !isOptional(methodCall(call)!.member)) return;
  const standsAlone = /^(VariableDeclarator|ReturnStatement|IfStatement|Property)$/.test(chain.parent.type);
  const [open, close] = standsAlone ? ['', ''] : ['(', ')'];
  const guard = chain.parent.type === 'ExpressionStatement' ? 'void ' : '';
  edit.replace(chain, `${guard}${open}`, receiver, ' ? ', chain, ` : undefined${close}`);
}

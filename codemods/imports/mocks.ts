// Many modules of SDK 1 are one in SDK 2. So a test's mocks of them merge, and keep the exports that they left alone.
import type { Sdk1Load } from '../../analysis/sdk/loads.js';
import { destinationOf, mainModuleOf } from '../../analysis/catalog/sdk-exports.js';
import { append } from '../../analysis/syntax/source-file.js';
import type { Call, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { isFunction, keyOf, ownNodes, statementOf, textOf, unwrap } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, quoted, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { respell, setSpecifier } from './write-lists.js';

const factoryOf = ({ node }: Sdk1Load): Node | undefined => {
  const second = (node as Call).arguments[1];
  return second && second.type !== 'ObjectExpression' ? second : undefined;
};

export function moveMocks(migration: Migration, mocks: Sdk1Load[], resolve: (module: string) => string): void {
  const { edit } = migration;
  const groups = new Map<string, Sdk1Load[]>();
  for (const mock of mocks) {
    const main = mainModuleOf(mock.path);
    if (main) append(groups, `${resolve(main)} ${statementOf(mock.node).parent.serial}`, mock);
    else edit.removeStatement(statementOf(mock.node));
    for (const object of exportsOf(factoryOf(mock))) renameExports(migration, object, mock.path);
  }
  for (const [key, group] of groups) {
    const module = key.split(' ')[0]!;
    const withFactory = group.filter(factoryOf);
    const kept = withFactory[0] ?? group[0]!;
    setSpecifier(edit, kept.source, module);
    if (withFactory.length) mergeFactories(migration, withFactory, module);
    for (const other of group) if (other !== kept) edit.removeStatement(statementOf(other.node));
  }
}

/** The object literals that a factory returns. */
function exportsOf(factory: Node | undefined): NodeOf<'ObjectExpression'>[] {
  if (!factory || !isFunction(factory)) return [];
  const returns = ownNodes(factory).flatMap((node) => (node.type === 'ReturnStatement' && node.argument) || []);
  return [factory.body!, ...returns].map(unwrap).filter((node) => node.type === 'ObjectExpression');
}

function renameExports({ edit }: Migration, object: NodeOf<'ObjectExpression'>, path: string): void {
  for (const property of object.properties) {
    if (property.type !== 'Property') continue;
    const old = keyOf(property) ?? '';
    const name = destinationOf(path, old)?.name ?? old;
    if (name !== old) respell(edit, property.key, property.shorthand ? `${name}: ${old}` : name);
  }
}

function mergeFactories({ edit }: Migration, mocks: Sdk1Load[], module: string): void {
  const call = mocks[0]!.node as Call;
  const { file } = call;
  const runner = textOf(call.callee).split('.')[0]!;
  const typed = file.isTypeScript ? '<object>' : '';
  const load = `${runner}.${runner === 'jest' ? 'requireActual' : 'importActual'}${typed}(${quoted(file, module)})`;
  const factories = mocks.map((mock) => factoryOf(mock)!);
  const isAsync = runner !== 'jest' || factories.some((each) => isFunction(each) && each.async);
  const outer = indentOf(call);
  const inner = outer + styleOf(file).indent;
  const takesOriginal = (factory: Node): boolean => isFunction(factory) && factory.params.length > 0;
  const lines = factories.flatMap((factory, index): Part[][] => {
    const body = isFunction(factory) && !takesOriginal(factory) ? factory.body : undefined;
    if (body?.type === 'ObjectExpression' && body.properties.every(({ type }) => type === 'Property')) {
      return body.properties.map((each) => [{ parts: [each], from: indentOf(each), to: inner }]);
    }
    const invoked: Part[] = [
      '(',
      { parts: [factory], from: indentOf(factory), to: inner },
      takesOriginal(factory) ? ')(importOriginal)' : ')()',
    ];
    const result = isAsync ? ['(await ', ...invoked, ')'] : invoked;
    // A later factory that spreads the real module would undo the earlier ones.
    const names = index
      ? exportsOf(factory).flatMap(({ properties }) =>
          properties.flatMap((each) => (each.type === 'Property' && keyOf(each)) || []),
        )
      : [];
    if (!names.length) return [['...', ...result]];
    const list = `{ ${[...new Set(names.map((name) => destinationOf(mocks[index]!.path, name)?.name ?? name))].join(', ')} }`;
    return [[`...((${list}) => (${list}))(`, ...result, ')']];
  });
  const [first] = factories;
  const spreadsActual =
    factories.length === 1 && (takesOriginal(first!) || /(import|require)Actual/.test(textOf(first!)));
  if (spreadsActual) return;
  const actual = runner === 'jest' ? `...${load}` : `...(await ${load})`;
  const head = `${isAsync ? 'async ' : ''}(${factories.some(takesOriginal) ? 'importOriginal' : ''}) => ({\n`;
  edit.replace(first!, head, ...[[actual], ...lines].flatMap((line) => [inner, ...line, ',\n']), `${outer}})`);
}

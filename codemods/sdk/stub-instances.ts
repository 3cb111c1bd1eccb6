// Sinon makes a stub from the class, so a stub of SDK 2's server lacks the methods that the tests look at.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { methodCall, textOf } from '../../analysis/syntax/tree.js';
import type { Migration } from '../migration.js';
import { movedRegistrationsOf } from './old-methods.js';

export function keepOldStubs({ facts, edit, imports }: Migration): void {
  const { project } = facts;
  const packages = new Set(movedRegistrationsOf(facts).calls.map(({ call }) => project.packageOf(call.file)));
  const files = [...packages]
    .flatMap((pkg) => pkg.files)
    .filter(({ text }) => /StubInstance|StubbedInstance/.test(text));
  const isServer = (node: Node | undefined): node is Node => !!node && textOf(node) === 'McpServer';
  for (const file of files.filter((each) => isOnSdk1(facts, each))) {
    for (const call of file.nodesOf('CallExpression')) {
      if (!/\bcreateStubInstance$/.test(textOf(call.callee)) || !isServer(call.arguments[0])) continue;
      const owner = methodCall(call)?.object;
      const stub = owner ? `${textOf(owner)}.stub` : imports.add(call, 'sinon', 'stub');
      edit.wrap(call, `${imports.runtime(call, 'withOldStubs')}(`, `, () => ${stub}())`);
    }
    for (const { typeName, typeArguments } of file.nodesOf('TSTypeReference')) {
      const [stubbed] = typeArguments?.params ?? [];
      if (!/\bSinonStubbedInstance$/.test(textOf(typeName)) || !isServer(stubbed)) continue;
      edit.wrap(stubbed, '', ` & ${imports.runtime(stubbed, 'FakeServer', { type: true })}`);
    }
  }
}

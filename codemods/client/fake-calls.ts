// `callTool` lost its second parameter, the result schema. Tests that fake it or assert on its calls follow.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { expectedOf } from '../../analysis/error-codes/checks.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { FunctionNode, Node } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../../analysis/syntax/scope.js';
import { isFunction, methodCall, nameOf, textOf, withWrappers } from '../../analysis/syntax/tree.js';
import type { Codemod } from '../migration.js';

const CALL_TOOL = /callTool(Mock|Spy|Fn)?['"]?\)?$/i;

export const fakeToolCalls: Codemod = ({ facts, edit }) => {
  const callers = facts
    .sdkCalls(/^Client\(\)\.callTool$/)
    .filter(({ site }) => site.arguments.length > 1 && !facts.isTest(site.file) && isOnSdk1(facts, site.file));
  const packages = new Set(callers.map(({ site }) => facts.project.packageOf(site.file)));
  const tests = [...packages]
    .flatMap(({ files }) => files)
    .filter(({ isTest, text }) => isTest && /callTool/i.test(text));
  for (const file of tests) {
    for (const [before, schema] of [...unusedSchemaParameters(file), ...expectedSchemaArguments(file)]) {
      edit.replace({ file, start: before.end, end: schema.end });
    }
  }
};

type Neighbours = [before: Node, schema: Node];

/** A project's own `callTool(server, tool, options)` has three parameters too, so the second must be named a schema. */
function unusedSchemaParameters(file: SourceFile): Neighbours[] {
  return file.nodes.filter(isFunction).flatMap((fake): Neighbours[] => {
    const [params, schema] = fake.params;
    if (!params || schema?.type !== 'Identifier' || !/schema$/i.test(schema.name) || !fakesCallTool(fake)) return [];
    return referencesTo(bindingOf(schema)!).length ? [] : [[params, schema]];
  });
}

/** As `callTool(...) {}`, `callTool: vi.fn(fake)` or `client.callTool.mockImplementation(fake)`. */
function fakesCallTool(fake: FunctionNode): boolean {
  const mock = methodCall(withWrappers(fake).parent);
  const names = mock ? [textOf(mock.object), nameOf(mock.call)] : [nameOf(fake)];
  return names.some((name) => CALL_TOOL.test(name ?? ''));
}

function expectedSchemaArguments(file: SourceFile): Neighbours[] {
  return file.nodesOf('CallExpression').flatMap((call): Neighbours[] => {
    const matcher = methodCall(call)?.name ?? '';
    const spy = /CalledWith$|CalledExactlyOnceWith$/.test(matcher) ? expectedOf(call) : undefined;
    const [params, schema] = call.arguments.slice(/[nN]th/.test(matcher) ? 1 : 0);
    if (!spy || !CALL_TOOL.test(textOf(spy)) || !params || !schema) return [];
    const isForSdk = !/Literal$/.test(definitionOf(params).type) && /^undefined$|Schema$/.test(textOf(schema));
    return isForSdk ? [[params, schema]] : [];
  });
}

// SDK objects that cross the API of a package that others install.
import { join } from 'node:path';
import { SDK_1 } from '../catalog/sdk-exports.js';
import type { Facts } from '../flow/facts.js';
import { SDK, type Value } from '../flow/values.js';
import { isRecord } from '../project/formats.js';
import { relativeName } from '../project/paths.js';
import type { Package } from '../project/project.js';
import type { Node } from '../syntax/nodes.js';
import type { SourceFile } from '../syntax/source-file.js';
import { isClass, isFunction, textOf } from '../syntax/tree.js';
import { sdk1LoadsIn } from './loads.js';

const SDK_OBJECT = /^(McpServer|Server|Client|\w+Transport|McpError|Context|Registered\w+)(\(\))?$/;

/** An export of the package's entry points that is, takes, holds or returns an object of the SDK. */
export function sdkObjectInApiOf(facts: Facts, pkg: Package): Node | undefined {
  const { manifest } = pkg;
  if (manifest['private'] || !manifest.name) return undefined;
  const exported = entryFilesOf(facts, pkg).flatMap((file) => exportsOf(facts, file, new Set()));
  const found = exported.find((node) => facts.valuesOf(node).some((value) => carriesSdkObject(facts, value)));
  // A peer dependency is there to be shared with the package's users.
  return found ?? (manifest.peerDependencies?.[SDK_1] ? pkg.files.flatMap(sdk1LoadsIn)[0]?.source : undefined);
}

function entryFilesOf({ project }: Facts, { dir, manifest, files: [from] }: Package): SourceFile[] {
  const pathsIn = (field: unknown): string[] =>
    typeof field === 'string' ? [field] : isRecord(field) ? Object.values(field).flatMap(pathsIn) : [];
  const paths = [manifest.main, manifest.module, manifest['exports']].flatMap(pathsIn);
  const resolve = (path: string): SourceFile | undefined =>
    project.resolve(from!, `./${relativeName(join(from!.path, '..'), join(dir, path))}`);
  return [...new Set(paths.flatMap((path) => resolve(path) ?? []))];
}

function exportsOf(facts: Facts, file: SourceFile, seen: Set<SourceFile>): Node[] {
  if (seen.has(file) || file.problem) return [];
  seen.add(file);
  return file.ast.body.flatMap((statement): Node[] => {
    if ('source' in statement && statement.source && statement.type !== 'ImportDeclaration') {
      const from = facts.project.resolve(file, String(statement.source.value));
      return from ? exportsOf(facts, from, seen) : [];
    }
    if (statement.type === 'ExportDefaultDeclaration') return [statement.declaration];
    if (statement.type === 'ExportNamedDeclaration') {
      const { declaration, specifiers } = statement;
      if (declaration?.type === 'VariableDeclaration') return declaration.declarations.map(({ id }) => id);
      return declaration ? [declaration] : specifiers.map(({ local }) => local);
    }
    const assignment = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    const isExport =
      assignment?.type === 'AssignmentExpression' && /^(module\.)?exports\b/.test(textOf(assignment.left));
    return isExport ? [assignment.right] : [];
  });
}

function carriesSdkObject(facts: Facts, value: Value): boolean {
  const { flow } = facts;
  const isSdkObject = (values: readonly Value[]): boolean =>
    flow.sdkValuesAmong(values).some(({ module, path }) => module === SDK && SDK_OBJECT.test(path));
  const holdsOne = (values: readonly Value[]): boolean =>
    isSdkObject(values) || isSdkObject(flow.read(values.filter(isPlainObject), undefined));
  if (value.kind === 'function' && isFunction(value.node)) {
    return holdsOne(flow.returnedBy(value.node)) || value.node.params.some((each) => holdsOne(flow.valuesOf(each)));
  }
  if (value.kind === 'class' && isClass(value.node)) return isSdkObject(value.parents?.values ?? []);
  if (!isPlainObject(value)) return isSdkObject([value]);
  return flow.read([value], undefined).some((each) => !isPlainObject(each) && carriesSdkObject(facts, each));
}

function isPlainObject(value: Value): boolean {
  return value.kind === 'object' && !value.class;
}

// Reads `x-mcp-header` annotations in JSON Schema literals and zod schemas, as far as the source spells them out.
import { derive } from '../flow/facts.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { callOf, keyOf, methodCall, propertyOf, stringOf, textOf, unwrap, withWrappers } from '../syntax/tree.js';

export interface HeaderParameter {
  node: NodeOf<'Property'>;
  /** The header's name, as written. */
  value: Node;
  /** The parameter's JSON type, where it can be read. `none` for a schema with no single type. */
  type: string | undefined;
  /** What puts it out of reach of a chain of `properties`. */
  under: string | undefined;
  /** The outermost schema around it. */
  root: Node;
}

type Place = Pick<HeaderParameter, 'under' | 'root'>;

const KEY = 'x-mcp-header';
const HOLDS_SCHEMA =
  /^(items|prefixItems|contains|additionalProperties|unevaluated(Properties|Items)|propertyNames|(one|any|all)Of|not|if|then|else)$/;
const HOLDS_BY_NAME = /^(patternProperties|dependentSchemas|\$defs|definitions)$/;
const ZOD_OBJECT = /^(object|strictObject|looseObject|extend)$/;
const ZOD_HOLDER = /^(array|tuple|record|union|discriminatedUnion|intersection|or|and|nullable|nullish)$/;
const ZOD_TYPES: [RegExp, string][] = [
  [/^(nullable|nullish|union|or|any|unknown)$/, 'none'],
  [/^(array|tuple)$/, 'array'],
  [/^(object|strictObject|looseObject|record)$/, 'object'],
  [/^(int|int32|uint32|safe)$/, 'integer'],
  [/^(number|float32|float64)$/, 'number'],
];

export const headerParametersOf = derive((facts): HeaderParameter[] =>
  facts.project.files
    .filter((file) => file.text.includes(KEY) && !facts.isTest(file))
    .flatMap((file) => file.nodesOf('Property'))
    .filter((node) => (node.computed ? stringOf(definitionOf(node.key)) : keyOf(node)) === KEY)
    .flatMap((node): HeaderParameter[] => {
      const schema = node.parent;
      if (schema.type !== 'ObjectExpression') return [];
      const value = definitionOf(node.value);
      const meta = methodCall(withWrappers(schema).parent);
      if (meta?.name === 'meta') return [{ node, value, type: zodTypeOf(meta.object), ...zodPlaceOf(meta.call) }];
      const place = jsonPlaceOf(schema);
      const isSchema = place.root !== schema || place.under || propertyOf(schema, 'type');
      return isSchema ? [{ node, value, type: jsonTypeOf(schema), ...place }] : [];
    }),
);

function jsonTypeOf(schema: NodeOf<'ObjectExpression'>): string | undefined {
  const type = propertyOf(schema, 'type');
  if (!type) return schema.properties.some((each) => each.type === 'SpreadElement') ? undefined : 'none';
  const value = definitionOf(type.value);
  return value.type === 'ArrayExpression' ? 'none' : stringOf(value);
}

/** The property whose value this is, or whose list it is in. */
function holderOf(node: Node): NodeOf<'Property'> | undefined {
  const { parent } = withWrappers(node);
  if (parent.type === 'ArrayExpression') return holderOf(parent);
  return parent.type === 'Property' ? parent : undefined;
}

function jsonPlaceOf(schema: Node): Place {
  const holder = holderOf(schema);
  const group = holder && holderOf(holder.parent);
  const [key, groupKey] = [holder, group].map((each) => (each && keyOf(each)) ?? '') as [string, string];
  if (group && groupKey === 'properties') return jsonPlaceOf(group.parent);
  if (group && HOLDS_BY_NAME.test(groupKey)) return { ...jsonPlaceOf(group.parent), under: groupKey };
  if (holder && HOLDS_SCHEMA.test(key)) return { ...jsonPlaceOf(holder.parent), under: key };
  return { root: schema, under: undefined };
}

function zodTypeOf(schema: Node): string | undefined {
  const step = methodCall(definitionOf(schema));
  if (!step || /^(pipe|transform)$/.test(step.name)) return undefined;
  return ZOD_TYPES.find(([names]) => names.test(step.name))?.[1] ?? zodTypeOf(step.object);
}

function zodPlaceOf(schema: Node): Place {
  const outer = withWrappers(schema);
  const chained = outer.parent.type === 'MemberExpression' ? callOf(outer.parent) : undefined;
  const shape = outer.parent.type === 'Property' ? outer.parent.parent : undefined;
  const argument = withWrappers(shape ?? (outer.parent.type === 'ArrayExpression' ? outer.parent : outer));
  const call = chained ?? (argument.parent.type === 'CallExpression' ? argument.parent : undefined);
  const name = call ? (methodCall(call)?.name ?? textOf(unwrap(call.callee))) : '';
  if (call && ZOD_HOLDER.test(name)) return { ...zodPlaceOf(call), under: `${name}()` };
  if (call && (chained || ZOD_OBJECT.test(name) || name === 'optional')) return zodPlaceOf(call);
  return { root: shape ?? schema, under: undefined };
}

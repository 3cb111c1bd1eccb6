// Where no value is seen to arrive, as with injected services or a library's exports, the declared type says what does.
import { SDK_CONTEXT_TYPE, SDK_OBJECT_TYPE } from '../catalog/flow-sdk.js';
import type { SourceFile } from '../syntax/source-file.js';
import type { Node } from '../syntax/nodes.js';
import { closest, isClass, isField, keyOf, textOf } from '../syntax/tree.js';
import { instanceOfType } from './framework-model.js';
import type { Graph } from './graph.js';
import { contextAt } from './sdk-model.js';
import { Cell } from './solver.js';
import { type External, type ObjectValue, RUNTIME, SDK, type Value } from './values.js';

const SAME_SHAPE = /^(Pick|Omit|Partial|Required|Readonly|NonNullable|Promise|Awaited)$/;
const DATA_TYPE = /^TS(String|Number|Boolean|BigInt)Keyword$|^TSLiteralType$/;

const isSeen = (value: Value): boolean =>
  value.kind !== 'unknown' && (value.kind !== 'external' || value.module === SDK);

export class Annotations {
  private readonly types = new Map<Node, Cell>();
  private readonly typicalSdkObjects = new Map<string, External>();

  constructor(private readonly graph: Graph) {}

  /** The places in a file that have a declared type and nothing known to fit it. */
  gapsIn(file: SourceFile): [Cell, Node][] {
    const { graph } = this;
    const gaps: [Cell, Node][] = [];
    for (const { parent, typeAnnotation } of file.nodesOf('TSTypeAnnotation')) {
      if (isField(parent) && !parent.static && !parent.value) {
        const instances = graph.classOf(closest(parent, isClass)!).self.values;
        const cells = instances.map((instance) => graph.field(instance, keyOf(parent) ?? '*'));
        if (!cells.some(({ values }) => values.some(isSeen)))
          gaps.push(...cells.map((cell): [Cell, Node] => [cell, typeAnnotation]));
      } else if (
        /^(Identifier|ObjectPattern)$/.test(parent.type) &&
        !/^TS(?!ParameterProperty)/.test(parent.parent.type)
      ) {
        gaps.push([graph.cellOf(parent), typeAnnotation]);
      }
    }
    for (const cast of file.nodesOf('TSAsExpression')) gaps.push([graph.cellOf(cast), cast.typeAnnotation]);
    return gaps.filter(([cell]) => isGap(cell));
  }

  fill(cell: Cell, type: Node): void {
    if (!isGap(cell)) return;
    for (const target of [cell, this.graph.returnedThrough.get(cell)]) {
      if (target) this.graph.link(this.cellOfType(type), target);
    }
  }

  private cellOfType(type: Node): Cell {
    let cell = this.types.get(type);
    if (cell) return cell;
    this.types.set(type, (cell = new Cell()));
    this.describe(type, cell);
    return cell;
  }

  private describe(type: Node, cell: Cell): void {
    const { graph } = this;
    switch (type.type) {
      case 'TSUnionType':
      case 'TSIntersectionType':
        return type.types.forEach((each) => graph.link(this.cellOfType(each), cell));
      case 'TSArrayType':
        return graph.add(cell, graph.list(type, this.cellOfType(type.elementType)));
      case 'TSTypeLiteral':
        return graph.add(cell, this.objectOf(type, type.members));
      case 'TSTypeAliasDeclaration':
        return graph.link(this.cellOfType(type.typeAnnotation), cell);
      case 'TSInterfaceDeclaration': {
        const object = this.objectOf(type, type.body.body);
        for (const { expression } of type.extends) this.describeName(expression, graph.parentsOf(object));
        return graph.add(cell, object);
      }
      case 'TSIndexedAccessType': {
        const name =
          type.indexType.type === 'TSLiteralType' ? keyOf({ key: type.indexType.literal, computed: true }) : undefined;
        return void graph.read(this.cellOfType(type.objectType), name, cell);
      }
      case 'TSTypeReference': {
        const inner = SAME_SHAPE.test(textOf(type.typeName)) && type.typeArguments?.params[0];
        return inner ? graph.link(this.cellOfType(inner), cell) : this.describeName(type.typeName, cell);
      }
      default:
        if (DATA_TYPE.test(type.type)) graph.link(graph.data, cell);
    }
  }

  private describeName(name: Node, cell: Cell): void {
    const { graph } = this;
    graph.watch(graph.cellOf(name), (value) => {
      if (value.kind === 'class') graph.link(value.self, cell);
      else if (value.kind === 'type') {
        graph.link(this.cellOfType(value.node), cell);
        graph.link(graph.field(value, '<implementers>'), cell);
      } else if (value.kind === 'external' && (value.module === SDK || value.module === RUNTIME)) {
        if (SDK_OBJECT_TYPE.test(value.path) || SDK_CONTEXT_TYPE.test(value.path))
          graph.add(cell, this.typical(value.path));
      }
      const ofFramework = value.kind === 'external' && instanceOfType(value);
      if (ofFramework) graph.add(cell, ofFramework);
    });
  }

  /** An SDK object with no site: it may be any of its kind. */
  private typical(type: string): External {
    let value = this.typicalSdkObjects.get(type);
    if (value) return value;
    value = SDK_CONTEXT_TYPE.test(type)
      ? contextAt(undefined)
      : { kind: 'external', module: SDK, path: `${type}()`, depth: 2 };
    this.typicalSdkObjects.set(type, value);
    return value;
  }

  private objectOf(node: Node, members: Node[]): ObjectValue {
    const object: ObjectValue = { kind: 'object', node };
    for (const member of members) {
      const name = member.type === 'TSPropertySignature' ? keyOf(member) : undefined;
      const type = member.type === 'TSPropertySignature' && member.typeAnnotation?.typeAnnotation;
      if (name && type) this.graph.link(this.cellOfType(type), this.graph.field(object, name));
    }
    return object;
  }
}

function isGap(cell: Cell): boolean {
  return !cell.values.some(isSeen);
}

// The SDK's types for the data that goes over the wire. That data is the same in both SDKs and only its types differ,
// so an assertion to one of these hides no change in behaviour.
import { ts } from 'ts-morph';

export const RESULT_OF_METHOD: Record<string, string> = {
  'tools/call': 'CallToolResult',
  'tools/list': 'ListToolsResult',
  'prompts/get': 'GetPromptResult',
  'prompts/list': 'ListPromptsResult',
  'resources/list': 'ListResourcesResult',
  'resources/read': 'ReadResourceResult',
  'resources/templates/list': 'ListResourceTemplatesResult',
  'completion/complete': 'CompleteResult',
  'roots/list': 'ListRootsResult',
  'elicitation/create': 'ElicitResult',
  'sampling/createMessage': 'CreateMessageResult',
};

export const RESULT_OF_REGISTRATION: Record<string, string> = {
  registerTool: 'CallToolResult',
  registerPrompt: 'GetPromptResult',
  registerResource: 'ReadResourceResult',
};

/** The fields that hold further data, with the best name for its type. */
export const FIELD_TYPES: Record<string, Record<string, string>> = {
  CallToolResult: { content: 'ContentBlock[]' },
  ListToolsResult: { tools: 'Tool[]' },
  GetPromptResult: { messages: 'PromptMessage[]' },
  ListPromptsResult: { prompts: 'Prompt[]' },
  ListResourcesResult: { resources: 'Resource[]' },
  ListResourceTemplatesResult: { resourceTemplates: 'ResourceTemplateType[]' },
  ListRootsResult: { roots: 'Root[]' },
  Tool: { inputSchema: "Tool['inputSchema']", outputSchema: "Tool['outputSchema']" },
};

const DATA_TYPES = [
  ...Object.values(RESULT_OF_METHOD),
  ...['Tool', 'ToolAnnotations', 'Prompt', 'PromptMessage', 'Resource', 'ResourceTemplateType', 'Root'],
  ...['ContentBlock', 'TextContent', 'ImageContent', 'AudioContent', 'EmbeddedResource', 'ResourceLink'],
  ...['ServerCapabilities', 'ClientCapabilities', 'Implementation', 'JSONValue', 'JSONObject', 'JSONRPCMessage'],
  ...['ElicitRequestFormParams', 'ElicitRequestParams', 'CreateMessageRequestParams', 'SamplingMessage'],
];

const SDK_ENTRY = /\/@modelcontextprotocol\/(server|client)\/dist\/index\.d\.[cm]?ts$/;

export function isFromSdk(node: ts.Node | undefined): boolean {
  return !!node?.getSourceFile().fileName.includes('/node_modules/@modelcontextprotocol/');
}

export class ProtocolTypes {
  readonly checker: ts.TypeChecker;
  private readonly byName = new Map<string, ts.Type>();
  private readonly names = new Map<ts.Type, string>();

  constructor(program: ts.Program) {
    const checker = (this.checker = program.getTypeChecker());
    for (const file of program.getSourceFiles().filter(({ fileName }) => SDK_ENTRY.test(fileName))) {
      for (const name of DATA_TYPES) {
        const symbol = checker.tryGetMemberInModuleExports(name, checker.getSymbolAtLocation(file)!);
        if (symbol) this.add(name, checker.getDeclaredTypeOfSymbol(symbol));
      }
    }
    for (const [tool, name] of [...this.names].filter(([, each]) => each === 'Tool')) {
      for (const [key, text] of Object.entries(FIELD_TYPES[name]!))
        this.add(text, checker.getNonNullableType(checker.getTypeOfSymbol(tool.getProperty(key)!)));
    }
  }

  /** Such as `Tool[]`, if the type is protocol data, a list of it, or a promise of either. */
  nameOf(type: ts.Type | undefined): string | undefined {
    const { checker } = this;
    const bare = type && checker.getNonNullableType(checker.getAwaitedType(type) ?? type);
    if (!bare || this.names.has(bare) || !checker.isArrayType(bare)) return bare && this.names.get(bare);
    const item = this.nameOf(bare.getNumberIndexType());
    return item && `${item}[]`;
  }

  /** Whether a value, once awaited, is of the type that `nameOf` would call `name`. */
  fits(value: ts.Expression, name: string): boolean {
    const { checker } = this;
    const given = checker.getAwaitedType(checker.getTypeAtLocation(value));
    const isList = name.endsWith('[]');
    const wanted = this.byName.get(isList ? name.slice(0, -2) : name);
    if (!given || !wanted || given.flags & ts.TypeFlags.Any) return true;
    if (!isList) return checker.isTypeAssignableTo(given, wanted);
    const isWritable = checker.isArrayLikeType(given) && !!given.getProperty('push');
    return isWritable && checker.isTypeAssignableTo(given.getNumberIndexType()!, wanted);
  }

  private add(name: string, type: ts.Type): void {
    if (!this.byName.has(name)) this.byName.set(name, type);
    if (!this.names.has(type)) this.names.set(type, name);
  }
}

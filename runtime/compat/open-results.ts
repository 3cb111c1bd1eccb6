// Early releases of SDK 1 let content have any further field, so that `content[0].text` compiled without a look at its
// type. These keep that. Import the SDK's own types instead once your code checks `type` first.
import type * as sdk from '@modelcontextprotocol/server';

type Open<Item> = Item & Record<string, unknown>;
type Having<Result, Fields> = { [Key in keyof Result as Exclude<Key, keyof Fields>]: Result[Key] } & Fields;

export type CallToolResult = Having<sdk.CallToolResult, { content: Open<sdk.ContentBlock>[] }>;

export type ReadResourceResult = Having<
  sdk.ReadResourceResult,
  { contents: Open<sdk.ReadResourceResult['contents'][number]>[] }
>;

export type GetPromptResult = Having<
  sdk.GetPromptResult,
  { messages: (sdk.PromptMessage & { content: Open<sdk.ContentBlock> })[] }
>;

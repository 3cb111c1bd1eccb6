// The protocol's vocabulary.

export const MODERN_REVISION = '2026-07-28';
/** What a 2026-07-28 client sends in place of `initialize`. */
export const DISCOVER = 'server/discover';

/** The only requests that may answer `input_required`. */
export const CARRIES_INPUT: ReadonlySet<string | undefined> = new Set(['tools/call', 'prompts/get', 'resources/read']);

const METHODS: Record<string, string> = {
  InitializeRequest: 'initialize',
  PingRequest: 'ping',
  CompleteRequest: 'completion/complete',
  SetLevelRequest: 'logging/setLevel',
  CallToolRequest: 'tools/call',
  ListToolsRequest: 'tools/list',
  GetPromptRequest: 'prompts/get',
  ListPromptsRequest: 'prompts/list',
  ReadResourceRequest: 'resources/read',
  ListResourcesRequest: 'resources/list',
  ListResourceTemplatesRequest: 'resources/templates/list',
  SubscribeRequest: 'resources/subscribe',
  UnsubscribeRequest: 'resources/unsubscribe',
  ElicitRequest: 'elicitation/create',
  CreateMessageRequest: 'sampling/createMessage',
  ListRootsRequest: 'roots/list',
  GetTaskRequest: 'tasks/get',
  GetTaskPayloadRequest: 'tasks/result',
  ListTasksRequest: 'tasks/list',
  CancelTaskRequest: 'tasks/cancel',
  InitializedNotification: 'notifications/initialized',
  CancelledNotification: 'notifications/cancelled',
  ProgressNotification: 'notifications/progress',
  LoggingMessageNotification: 'notifications/message',
  ToolListChangedNotification: 'notifications/tools/list_changed',
  PromptListChangedNotification: 'notifications/prompts/list_changed',
  ResourceListChangedNotification: 'notifications/resources/list_changed',
  ResourceUpdatedNotification: 'notifications/resources/updated',
  RootsListChangedNotification: 'notifications/roots/list_changed',
  ElicitationCompleteNotification: 'notifications/elicitation/complete',
  TaskStatusNotification: 'notifications/tasks/status',
};

/** `CallToolRequestSchema` gives `tools/call`. */
export function methodOfSchema(name: string): string | undefined {
  return name.endsWith('Schema') ? METHODS[name.slice(0, -'Schema'.length)] : undefined;
}

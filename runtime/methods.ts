/** The requests whose handlers serve a client, whether or not they may ask. */
export const SERVING_METHODS = [
  'tools/call',
  'prompts/get',
  'resources/read',
  'tools/list',
  'prompts/list',
  'resources/list',
  'resources/templates/list',
  'completion/complete',
];

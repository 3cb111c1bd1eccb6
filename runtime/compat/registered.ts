import { McpServer } from '@modelcontextprotocol/server';
import { internals } from '../sdk-internals.js';
import { checkSample } from '../start-up.js';

checkSample(
  () => new McpServer({ name: 'sample', version: '1' }),
  (sample) => internals(sample, '_registeredTools', '_createRegisteredPrompt'),
);

/** A test's mock has no private members at all. */
function isMock(server: McpServer): boolean {
  return !Object.keys(server).some((name) => name.startsWith('_'));
}

/** Calls `adapt` with each tool of the server, those that are added later included. */
export function forEachTool<Tool>(server: McpServer, adapt: (tool: Tool) => void): void {
  if (isMock(server)) return;
  const registry = internals(server, '_registeredTools');
  for (const tool of Object.values(registry._registeredTools)) adapt(tool as Tool);
  registry._registeredTools = new Proxy(registry._registeredTools, {
    set(tools, name, tool: Tool) {
      adapt(tool);
      return Reflect.set(tools, name, tool);
    },
  });
}

/** Calls `adapt` with each prompt that is registered from now on, and with its name and callback. */
export function forEachPrompt<Prompt>(
  server: McpServer,
  adapt: (prompt: Prompt, name: string, callback: (...args: unknown[]) => unknown) => void,
): void {
  if (isMock(server)) return;
  const registry = internals(server, '_createRegisteredPrompt');
  const create = registry._createRegisteredPrompt.bind(server);
  registry._createRegisteredPrompt = (...args) => {
    const [name, , , , callback] = args;
    const prompt = create(...args) as Prompt;
    adapt(prompt, name as string, callback as () => unknown);
    return prompt;
  };
}

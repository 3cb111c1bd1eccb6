import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolErrorCode, type CacheableRequestOptions } from '@modelcontextprotocol/client';
import { sameJson, type JsonObject } from '../json.js';
import type { Failure, Surface } from './baseline.js';
import type { Session } from './session.js';

const QUIET_MS = 150;
const MAX_READINGS = 4;

/** Many servers register tools or apply roots just after the handshake, so the lists are read until they hold still. */
export async function readSurface(session: Session): Promise<Surface> {
  let surface = await readLists(session);
  for (let reading = 1; reading < MAX_READINGS; reading++) {
    if (Date.now() - session.lastStirred < QUIET_MS) await sleep(QUIET_MS);
    const earlier = surface;
    surface = await readLists(session);
    if (sameJson(earlier, surface)) break;
  }
  return surface;
}

async function readLists(session: Session): Promise<Surface> {
  const { client } = session;
  // Without a cursor, the SDK fetches every page.
  const list = async (
    fetchAll: (options: CacheableRequestOptions) => Promise<JsonObject[]>,
    isRequired = false,
  ): Promise<JsonObject[] | Failure> => {
    try {
      return await session.inTime((limits) => fetchAll({ ...limits, cacheMode: 'refresh' }));
    } catch (error) {
      const failure = session.failureOf(error);
      return failure.code === ProtocolErrorCode.MethodNotFound && !isRequired ? [] : failure;
    }
  };
  const { tools, prompts, resources, completions, logging } = client.getServerCapabilities() ?? {};
  const features = { tools, prompts, resources, 'resources.subscribe': resources?.subscribe, completions, logging };
  // A server that offers prompts or resources may declare tools too, and have no handler for them.
  const offersOnlyTools = !prompts && !resources;
  return {
    capabilities: Object.entries(features).flatMap(([name, declared]) => (declared ? [name] : [])),
    instructions: client.getInstructions(),
    tools: await list(async (options) => (await client.listTools(undefined, options)).tools, offersOnlyTools),
    prompts: await list(async (options) => (await client.listPrompts(undefined, options)).prompts),
    resources: await list(async (options) => (await client.listResources(undefined, options)).resources),
    resourceTemplates: await list(
      async (options) => (await client.listResourceTemplates(undefined, options)).resourceTemplates,
    ),
  };
}

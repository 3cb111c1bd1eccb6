// A `subscriptions/listen` stream stands in for a session's GET stream. Its server lives as long as it does, runs the
// subscribe handler for each URI, and reaches this stream alone.
import { METHOD_NOT_FOUND } from '@modelcontextprotocol/server';
import type * as sdk from '@modelcontextprotocol/server';

const MAX_LISTENERS = 1024;
const CHANGES: Record<string, sdk.ServerEvent['kind'] | undefined> = {
  'notifications/tools/list_changed': 'tools_list_changed',
  'notifications/prompts/list_changed': 'prompts_list_changed',
  'notifications/resources/list_changed': 'resources_list_changed',
  'notifications/resources/updated': 'resource_updated',
};

const listeners = new Set<ListenStream>();

function publish(event: sdk.ServerEvent, caller?: string): void {
  for (const listener of listeners) if (caller === undefined || listener.caller === caller) listener.publish(event);
}

/** Announces a change to every 2026-07-28 client that listens for it on this process, whoever the caller is. */
export const notify: sdk.ServerNotifier = {
  toolsChanged: () => publish({ kind: 'tools_list_changed' }),
  promptsChanged: () => publish({ kind: 'prompts_list_changed' }),
  resourcesChanged: () => publish({ kind: 'resources_list_changed' }),
  resourceUpdated: (uri) => publish({ kind: 'resource_updated', uri }),
};

function eventOf({ method, params }: sdk.Notification): sdk.ServerEvent | undefined {
  const kind = CHANGES[method];
  return kind === 'resource_updated' ? { kind, uri: String(params?.['uri']) } : kind && { kind };
}

/** A change that a handler announced used to reach its own session, and so reaches only its own caller's streams. */
export function announceToCaller(server: sdk.Server, callerOf: () => string): void {
  const send = server.notification.bind(server);
  server.notification = async (notification, options) => {
    const event = eventOf(notification);
    return event ? publish(event, callerOf()) : send(notification, options);
  };
}

export class ListenStream implements sdk.ServerEventBus {
  readonly caller: string;
  private readonly server: sdk.McpServer | sdk.Server;
  private readonly extra: sdk.MessageExtraInfo;
  private readonly accepted: string[] = [];
  private readonly waiting = new Map<unknown, (response: Partial<sdk.JSONRPCErrorResponse>) => void>();
  /** What the subscribe handlers announce before the stream has started. */
  private readonly early: sdk.ServerEvent[] = [];
  private deliver: ((event: sdk.ServerEvent) => void) | undefined;
  private ending: Promise<void> | undefined;
  private lastId = 0;

  private readonly session: sdk.Transport = {
    start: async () => {},
    close: () => (this.ending ??= this.endSession()),
    send: async (message) => {
      const event = 'method' in message && eventOf(message);
      if (event) this.publish(event);
      else if (!('method' in message)) this.waiting.get(message.id)?.(message);
    },
  };

  constructor(server: sdk.McpServer | sdk.Server, caller: string, extra: sdk.MessageExtraInfo) {
    this.server = server;
    this.caller = caller;
    this.extra = extra;
  }

  /** False if the process has as many streams as it allows. */
  takePlace(): boolean {
    return listeners.size < MAX_LISTENERS && Boolean(listeners.add(this));
  }

  /** Takes the URIs that the subscribe handler refuses out of the request's filter. Returns a server for the SDK. */
  async open(filter: { resourceSubscriptions?: unknown } | undefined): Promise<sdk.Server> {
    const server = 'getCapabilities' in this.server ? this.server : this.server.server;
    await this.server.connect(this.session);
    const uris = server.getCapabilities().resources?.subscribe && filter?.resourceSubscriptions;
    if (filter && Array.isArray(uris) && uris.every((uri) => typeof uri === 'string')) {
      for (const uri of new Set(uris)) if (await this.request('resources/subscribe', uri)) this.accepted.push(uri);
      filter.resourceSubscriptions = this.accepted;
    }
    // The SDK wants a server that is not connected, and closes it at once.
    return Object.create(server, { transport: { value: undefined }, close: { value: async () => {} } }) as sdk.Server;
  }

  get isStreaming(): boolean {
    return this.deliver !== undefined;
  }

  publish(event: sdk.ServerEvent): void {
    if (this.deliver) this.deliver(event);
    else this.early.push(event);
  }

  subscribe(deliver: (event: sdk.ServerEvent) => void): () => void {
    this.deliver = deliver;
    for (const event of this.early.splice(0)) deliver(event);
    return () => void this.close();
  }

  close(): Promise<void> {
    listeners.delete(this);
    return this.session.close();
  }

  private async endSession(): Promise<void> {
    for (const uri of this.accepted) await this.request('resources/unsubscribe', uri);
    this.session.onclose?.();
  }

  /** False if the handler throws, which is how it refuses a URI. */
  private async request(method: string, uri: string): Promise<boolean> {
    const id = ++this.lastId;
    const { error } = await new Promise<Partial<sdk.JSONRPCErrorResponse>>((resolve) => {
      this.waiting.set(id, resolve);
      this.session.onmessage?.({ jsonrpc: '2.0', id, method, params: { uri } }, this.extra);
    });
    this.waiting.delete(id);
    return !error || (error.code === METHOD_NOT_FOUND && error.message === 'Method not found');
  }
}

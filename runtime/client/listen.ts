import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import type { Client, McpSubscription, RequestOptions, SubscriptionFilter } from '@modelcontextprotocol/client';
import { around } from './hooks.js';

const LISTS = ['tools', 'prompts', 'resources'] as const;
const RETRY_DELAYS_MS = [1000, 1500];

/** 2026-07-28 sends changes only to a client that listens. This keeps one stream open for all that is wanted. */
export class Listener {
  private readonly client: Client;
  private readonly uris = new Set<string>();
  private stream: McpSubscription | undefined;
  /** The filter that was last asked for, as JSON. */
  private asked = '{}';
  private queue: Promise<unknown> = Promise.resolve();
  private readonly handled = new Set<string>();
  private isConnecting = false;

  constructor(client: Client) {
    this.client = client;
    around(client, 'setNotificationHandler', (set, ...args) => {
      set(...args);
      this.handled.add(args[0]);
      // The SDK sets handlers while it connects, and may then open a stream for them itself.
      if (!this.isConnecting) void this.refresh();
    });
    around(client, 'removeNotificationHandler', (remove, method) => {
      remove(method);
      this.handled.delete(method);
    });
  }

  handles(method: string): boolean {
    return this.handled.has(method) || this.client.fallbackNotificationHandler !== undefined;
  }

  /** Forgets the last connection, and listens on the one that `connect` makes. */
  async restartAfter(connect: () => Promise<void>): Promise<void> {
    this.uris.clear();
    this.stream = undefined;
    this.asked = '{}';
    this.isConnecting = true;
    await connect().finally(() => (this.isConnecting = false));
    await this.refresh();
  }

  /** Catches up with the client's handlers. The connection is of use without a stream, so a failure is only reported. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.open()).catch((error: Error) => this.client.onerror?.(error));
  }

  subscribe(uri: string, options?: RequestOptions): Promise<void> {
    return this.inTurn(async () => {
      this.uris.add(uri);
      try {
        await this.open(options);
        if (this.stream?.honoredFilter.resourceSubscriptions?.includes(uri)) return;
        const isOffered = this.client.getServerCapabilities()?.resources?.subscribe;
        const code = isOffered ? ProtocolErrorCode.InvalidParams : ProtocolErrorCode.MethodNotFound;
        throw new ProtocolError(code, `The server refused a subscription to ${uri}`);
      } catch (error) {
        this.uris.delete(uri);
        throw error;
      }
    });
  }

  unsubscribe(uri: string, options?: RequestOptions): Promise<void> {
    return this.inTurn(() => {
      this.uris.delete(uri);
      return this.open(options);
    });
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.queue.then(change);
    this.queue = done.catch(() => undefined);
    return done;
  }

  private wanted(): SubscriptionFilter {
    const filter: SubscriptionFilter = this.uris.size > 0 ? { resourceSubscriptions: Array.from(this.uris) } : {};
    for (const list of LISTS) {
      const key = `${list}ListChanged` as const;
      const isOffered = this.client.getServerCapabilities()?.[list]?.listChanged;
      const isCovered = this.client.autoOpenedSubscription?.honoredFilter[key];
      if (isOffered && !isCovered && this.handles(`notifications/${list}/list_changed`)) filter[key] = true;
    }
    return filter;
  }

  /** The old stream closes after the new one has opened, so that no change falls between them. */
  private async open(options?: RequestOptions): Promise<void> {
    if (this.client.getProtocolEra() !== 'modern' || !this.client.transport) return;
    const filter = this.wanted();
    if (JSON.stringify(filter) === this.asked) return;
    this.asked = JSON.stringify(filter);
    // The caller's signal is for its one call, and would end the stream.
    const limit = options?.timeout === undefined ? {} : { timeout: options.timeout };
    const previous = this.stream;
    const stream = this.asked === '{}' ? undefined : await this.client.listen(filter, limit);
    this.stream = stream;
    void stream?.closed.then((cause) => cause !== 'local' && this.reopen(stream, RETRY_DELAYS_MS));
    await previous?.close();
  }

  /** Retries as the legacy transport did for its stream. After that, the next request tries once more. */
  private reopen(lost: McpSubscription, [delay, ...later]: number[]): void {
    if (this.stream !== lost || !this.client.transport) return;
    this.asked = '';
    if (delay !== undefined) setTimeout(() => this.refresh().then(() => this.reopen(lost, later)), delay);
  }
}

// Stands in for the event store in SDK 1's examples, which SDK 2 does not ship.
import { randomUUID } from 'node:crypto';
import type { EventStore, JSONRPCMessage } from '@modelcontextprotocol/server';

/** Keeps every message, so that an older client can resume a broken stream. */
export class InMemoryEventStore implements EventStore {
  private readonly events = new Map<string, { streamId: string; message: JSONRPCMessage }>();

  async storeEvent(streamId: string, message: JSONRPCMessage): Promise<string> {
    const eventId = `${streamId}_${randomUUID()}`;
    this.events.set(eventId, { streamId, message });
    return eventId;
  }

  async replayEventsAfter(
    lastEventId: string,
    { send }: { send: (eventId: string, message: JSONRPCMessage) => Promise<void> },
  ): Promise<string> {
    const last = this.events.get(lastEventId);
    if (!last) return '';
    let isMissed = false;
    for (const [eventId, event] of this.events) {
      if (isMissed && event.streamId === last.streamId) await send(eventId, event.message);
      isMissed ||= event === last;
    }
    return last.streamId;
  }
}

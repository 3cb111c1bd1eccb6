// The notifications that a 2026-07-28 client can listen for only where the server declares a capability.

export interface ChangeNotification {
  method: string;
  /** The server's own method for sending it. */
  sender: string;
  feature: 'tools' | 'prompts' | 'resources';
  flag: 'listChanged' | 'subscribe';
}

export const CHANGE_NOTIFICATIONS: ChangeNotification[] = [
  { method: 'notifications/tools/list_changed', sender: 'sendToolListChanged', feature: 'tools', flag: 'listChanged' },
  {
    method: 'notifications/prompts/list_changed',
    sender: 'sendPromptListChanged',
    feature: 'prompts',
    flag: 'listChanged',
  },
  {
    method: 'notifications/resources/list_changed',
    sender: 'sendResourceListChanged',
    feature: 'resources',
    flag: 'listChanged',
  },
  { method: 'notifications/resources/updated', sender: 'sendResourceUpdated', feature: 'resources', flag: 'subscribe' },
];

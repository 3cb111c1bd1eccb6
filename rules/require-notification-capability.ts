import { type UndeclaredNotification, undeclaredNotificationsOf } from '../analysis/sdk/undeclared-notifications.js';
import { mayGoModern } from './entries.js';
import type { Rule } from './rule.js';

export const requireNotificationCapability: Rule<UndeclaredNotification> = {
  id: 'require-notification-capability',
  summary: 'Declare the capability of each change notification that the server sends',
  level: 'error',
  check: (facts) =>
    undeclaredNotificationsOf(facts)
      .filter(({ server }) => mayGoModern(facts, [server]))
      .map((subject) => {
        const { method, feature, flag } = subject.notification;
        const message = `The server does not declare \`${feature}.${flag}\`, so a 2026-07-28 client would not get ${method}.`;
        return { node: subject.site, message, subject };
      }),
};

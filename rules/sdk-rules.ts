import { noExperimentalTasks } from './no-experimental-tasks.js';
import { noForwardedProtocolHeaders } from './no-forwarded-protocol-headers.js';
import { noSdkV1Import } from './no-sdk-v1-import.js';
import { requireNotificationCapability } from './require-notification-capability.js';
import type { Rule } from './rule.js';

export const sdkRules: Rule[] = [
  noSdkV1Import,
  noExperimentalTasks,
  requireNotificationCapability,
  noForwardedProtocolHeaders,
];

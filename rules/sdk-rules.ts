import { noExperimentalTasks } from './no-experimental-tasks.js';
import { noSdkV1Import } from './no-sdk-v1-import.js';
import type { Rule } from './rule.js';

export const sdkRules: Rule[] = [noSdkV1Import, noExperimentalTasks];

import type { Codemod } from '../migration.js';
import { moveHonoRequests } from './hono.js';
import { moveRouteHandlers } from './route-handlers.js';
import { moveTasks } from './tasks.js';
import { moveWorkers } from './workers.js';

export const frameworkCodemods: Codemod[] = [moveTasks, moveRouteHandlers, moveWorkers, moveHonoRequests];

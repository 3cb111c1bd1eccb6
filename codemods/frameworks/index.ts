import type { Codemod } from '../migration.js';
import { moveHonoRequests } from './hono.js';
import { moveRouteHandlers } from './route-handlers.js';
import { moveWorkers } from './workers.js';

export const frameworkCodemods: Codemod[] = [moveRouteHandlers, moveWorkers, moveHonoRequests];

import type { Codemod } from '../migration.js';
import { declareChangeNotifications } from './change-notifications.js';
import { moveClientCalls } from './client-calls.js';
import { moveContexts } from './context.js';
import { moveFakes } from './fakes.js';
import { filterForwardedHeaders } from './forwarded-headers.js';
import { translateHandlerPatches } from './handler-patches.js';
import { nameHandlerMethods } from './handlers.js';
import { moveInferredTypes } from './inferred-types.js';
import { keepHandlersLive } from './live-handlers.js';
import { loosenValues } from './loose-values.js';
import { noteChanges } from './notes.js';
import { keepOAuthMetadata } from './oauth.js';
import { supplyOldMethods } from './old-methods.js';
import { keepResultsOpen } from './open-results.js';
import { dropIgnoredOptions } from './options.js';
import { keepPromptArguments } from './prompt-arguments.js';
import { moveRegistrations } from './registration.js';
import { keepResponsesAsResults } from './responses.js';
import { typeResults } from './results.js';
import { adaptSchemas } from './schemas.js';
import { typeStructuredContent } from './structured-content.js';
import { keepOldStubs } from './stub-instances.js';
import { keepToolErrorResults } from './tool-errors.js';
import { moveTypes } from './types.js';
import { keepTestsOnZod3 } from './zod-entry.js';

export const sdkCodemods: Codemod[] = [
  moveTypes,
  moveInferredTypes,
  loosenValues,
  dropIgnoredOptions,
  moveContexts,
  keepResponsesAsResults,
  keepResultsOpen,
  adaptSchemas,
  moveRegistrations,
  supplyOldMethods,
  keepHandlersLive,
  keepPromptArguments,
  keepToolErrorResults,
  nameHandlerMethods,
  translateHandlerPatches,
  moveClientCalls,
  typeStructuredContent,
  keepOAuthMetadata,
  typeResults,
  moveFakes,
  keepOldStubs,
  keepTestsOnZod3,
  declareChangeNotifications,
  filterForwardedHeaders,
  noteChanges,
];

import type { Library } from '../library.js';

/** What their calls do is not known. */
export const QUERY_BUILDERS: Library[] = [
  { modules: ['knex|objection|drizzle-orm|@supabase/{supabase-js|postgrest-js}'], runsWhenAwaited: ['**'] },
];

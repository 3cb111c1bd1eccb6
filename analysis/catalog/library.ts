// The form of an entry in the catalog of libraries.

/**
 * What a call does, from the most harmless to the least.
 * - `pure`: nothing, and it gives the same result again. `log`: output that does no harm when repeated.
 * - `setup`: something that may be done any number of times, such as making a client that only stores its settings.
 * - `register`: it builds or configures an SDK object.
 * - `read`: nothing, but the result may differ. `query`: the same, with a result that `once` cannot record.
 * - `unknown`: anything. `write`: certainly an effect.
 */
export const EFFECT_KINDS = ['pure', 'log', 'setup', 'register', 'read', 'query', 'unknown', 'write'] as const;
export type EffectKind = (typeof EFFECT_KINDS)[number];

/**
 * - `holdsState`: the object that it makes remembers things. That of a call which is not listed at all does too.
 * - `changesReceiver`, `changesArgument`: it changes the object that it is called on, or its first argument.
 * - `readsBody`: given a request, it gives back the whole of its body.
 * - `callsBackNow`: it runs its last argument before it returns, and passes on that function's result and errors.
 * - `carriesContext`: code that runs later can get at its first argument.
 * - `comparesBytes`: it says whether its two arguments are the same.
 * - `logsCallbacks`: what the functions that it is given return goes only into log lines.
 * - `limitsCallers`: the middleware refuses or delays requests by what the functions that it is given return.
 * - `runsListeners`: its first argument picks functions that were given to the object earlier.
 * - `runsWhenAwaited`: the object that it makes is a query, which runs again each time that it is awaited.
 * - `startsTimer`: the object that it makes changes by itself once some time has passed.
 * - `clock`, `random`: it reads the time, or makes a value up. `sameInProcess`: a read that stays the same while a process runs.
 * - `throwsOnBadInput`: a built-in that can serve as a check. Any function of a package is taken to.
 * - `endsProcess`: it never returns, so it cannot be repeated.
 */
export type Trait =
  | 'holdsState'
  | 'changesReceiver'
  | 'changesArgument'
  | 'readsBody'
  | 'callsBackNow'
  | 'carriesContext'
  | 'comparesBytes'
  | 'logsCallbacks'
  | 'limitsCallers'
  | 'runsListeners'
  | 'runsWhenAwaited'
  | 'startsTimer'
  | 'clock'
  | 'random'
  | 'sameInProcess'
  | 'throwsOnBadInput'
  | 'endsProcess';

/**
 * Each list holds patterns for the whole path from a module to what is called: `get` for a named export or a member of
 * the default one, `create().get` for a method of what `create` returns, and the empty text for the module itself.
 * A `*` stands for any part of one name, `**` for any text, `a|b` and `{a|b}` for either, and `{a}?` for that or nothing.
 * Where several kinds match, the first in `EFFECT_KINDS` holds.
 */
export interface Library extends Partial<Record<Exclude<EffectKind, 'unknown'> | Trait, string[]>> {
  /** Patterns for the specifier. Each covers its subpaths too. */
  modules: string[];
  /** Paths that no other list applies to. */
  except?: string[];
}

// What a route needs at start-up to keep callers apart: a `requestState` fits one caller, and so does a change.
import { changesRegistrations } from '../../analysis/asks/bridges.js';
import { announcementsOf } from '../../analysis/http/announcements.js';
import { callerHeadersNear } from '../../analysis/http/headers.js';
import type { Route } from '../../analysis/http/route.js';
import { asksBehind } from '../../analysis/http/session-needs.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { groupBy } from '../../analysis/syntax/source-file.js';
import { ancestors, bodyOf, contains, statementOf } from '../../analysis/syntax/tree.js';
import { indentOf, quoted, styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';

export function announcesChanges(route: Route): boolean {
  // With a transport for each request there was no stream for a change to go to.
  if (!route.hasSessions && !route.isTransportShared) return false;
  return announcementsOf(route).length > 0 || [...route.served].some((node) => changesRegistrations(route.facts, node));
}

export function prepareForCallers({ facts, edit, imports }: Migration, routes: Route[]): void {
  const concerned = routes.filter((route) => asksBehind(route) || announcesChanges(route));
  for (const [place, sharers] of groupBy(concerned, startUpPlaceOf)) {
    const { semicolon } = styleOf(place.file);
    const headers = callerHeadersNear(facts, place).map((name) => quoted(place.file, name));
    const calls = sharers.some(asksBehind) ? [`${imports.runtime(place, 'warnIfKeyIsRandom')}()`] : [];
    if (headers.length) calls.push(`${imports.runtime(place, 'bindCallerHeaders')}([${headers.join(', ')}])`);
    if (calls.length)
      edit.insertBefore(place, calls.map((call) => call + semicolon).join(`\n${indentOf(place)}`), '\n');
  }
}

/** The statement that mounts the route, which runs once and only where HTTP is served. */
function startUpPlaceOf({ listeners, entry, handles }: Route): Node {
  const isOurs = ({ node }: (typeof listeners)[number]): boolean =>
    handles.some((call) => ancestors(call).includes(node));
  const posted = listeners.filter(({ takesPost }) => takesPost);
  const listener = posted.find(isOurs) ?? posted[0];
  const [mount, ...others] = listener?.mounts ?? [];
  // A route that is mounted in either branch of an `if` needs them in both.
  const around =
    mount &&
    ancestors(mount).find((outer) => {
      return (
        outer.type !== 'Program' &&
        statementOf(outer) === outer &&
        others.every((each) => bodyOf(each) !== bodyOf(mount) || contains(outer, each))
      );
    });
  if (mount) return around && bodyOf(around) === bodyOf(mount) ? around : statementOf(mount);
  const node = listener?.node ?? entry.site;
  return [node, ...ancestors(node)].at(-2)!;
}

// Code that replaces a registered tool's `handler` or a prompt's `callback`, as a guard does, has to stay in force.
import { derive, type Facts } from '../../analysis/flow/facts.js';
import { registeredFieldUsesOf } from '../../analysis/sdk/registered-fields.js';
import { predates } from '../../analysis/sdk/releases.js';
import { type Server, serversNear } from '../../analysis/server/servers.js';
import type { Member } from '../../analysis/syntax/nodes.js';
import { isFunction, isWritten, keyOf, unwrap, withWrappers } from '../../analysis/syntax/tree.js';
import { quoted } from '../edit/style.js';
import type { Migration } from '../migration.js';
import { wrapServer } from '../wrap-server.js';
import { adapterFor } from './schemas.js';

const serversWithLiveHandlers = derive((facts): Server[] => {
  const near = registeredFieldUsesOf(facts).live.flatMap((node) => serversNear(facts, node));
  return [...new Set(near)].filter(({ lowLevel }) => !lowLevel);
});

export function keepHandlersLive(migration: Migration): void {
  const { facts } = migration;
  const { project } = facts;
  for (const server of serversWithLiveHandlers(facts)) {
    const hasOldField = predates(project, project.packageOf(server.site.file), 'handlerField');
    wrapServer(migration, server, ['withLiveHandlers'], (file) => (hasOldField ? [quoted(file, 'callback')] : []));
  }
  for (const member of registeredFieldUsesOf(facts).members) {
    if (keyOf(member)!.endsWith('Schema')) adaptAssignedSchema(migration, member);
    else if (member.file.isTypeScript && needsCast(facts, member)) castOwner(migration, member);
  }
}

function adaptAssignedSchema(migration: Migration, member: Member): void {
  const { parent } = withWrappers(member);
  if (parent.type !== 'AssignmentExpression') return;
  const adapter = adapterFor(migration, parent.right, true);
  if (adapter) migration.edit.wrap(parent.right, `${adapter}(`, ')');
}

/** SDK 2's types have no `callback`, and give a handler another context. */
function needsCast(facts: Facts, member: Member): boolean {
  if (member.object !== unwrap(member.object) && member.object.type !== 'TSNonNullExpression') return false;
  if (!facts.sdkValuesOf(member.object, /^Registered/).length) return false;
  if (keyOf(member) === 'callback') return true;
  const { parent } = withWrappers(member);
  if (keyOf(member) !== 'handler' || !isWritten(member) || parent.type !== 'AssignmentExpression') return false;
  const value = parent.right;
  return isFunction(value) && value.params.some((each) => 'typeAnnotation' in each && each.typeAnnotation);
}

function castOwner({ edit, imports }: Migration, { object }: Member): void {
  // With no semicolon before it, a statement that starts with a bracket would continue the line above.
  edit.wrap(object, `${imports.runtime(object, 'withOldFields')}(`, ')');
}

// Moves SDK 1's experimental Tasks API to the helpers in runtime/tasks.
import { taskOptionsIn, type TaskUse, taskUsesOf } from '../../analysis/sdk/tasks.js';
import type { Call, Invocation, Member, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { unwrap } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { indentOf, startsLine } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { dropProperties } from '../sdk/options.js';
import { wrapConstruction } from '../wrap-construction.js';

const REWRITES: Partial<Record<TaskUse['kind'], (migration: Migration, node: never) => void>> = {
  store: passStoreToRuntime,
  registration: registerThroughRuntime,
  'client-call': ({ edit, imports }, tasks: Member) =>
    edit.replace(tasks, `${imports.runtime(tasks, 'clientTasks')}(`, ownerOfTasks(tasks), ')'),
  'context-field': ({ edit, imports }, { object }: Member) =>
    edit.wrap(object, `${imports.runtime(object, 'tasksOf')}(`, ')'),
  // The runtime reads the option as it is. Only SDK 2's type of the options lacks it.
  'related-task': ({ edit, imports }, option: NodeOf<'Property'>) => {
    if (option.file.isTypeScript)
      edit.replace(option, `...${imports.runtime(option, 'relatedTo')}(`, option.value, ')');
  },
};

export const moveTasks: Codemod = (migration) => {
  for (const { node, kind } of taskUsesOf(migration.facts)) REWRITES[kind]?.(migration, node as never);
};

/** The server or the client in `owner.experimental.tasks`. */
function ownerOfTasks(tasks: Node): Node {
  return (unwrap((unwrap(tasks) as Member).object) as Member).object;
}

function registerThroughRuntime({ edit, imports }: Migration, call: Call): void {
  const server = ownerOfTasks((unwrap(call.callee) as Member).object);
  const name = call.arguments[0]!;
  edit.replace(call.callee, imports.runtime(call, 'registerToolTask'));
  edit.replace(name, server, startsLine(name) ? `,\n${indentOf(name)}` : ', ', name);
}

function passStoreToRuntime({ edit, imports }: Migration, options: NodeOf<'ObjectExpression'>): void {
  const construction = options.parent as Invocation;
  const moved = taskOptionsIn(options);
  const helper = imports.runtime(construction, 'withTasks');
  const rest: Part[] = [', { ', ...moved.flatMap((property, index) => (index ? [', ', property] : [property])), ' })'];
  dropProperties(edit, options, moved);
  wrapConstruction(edit, construction, `${helper}(`, ...rest);
}

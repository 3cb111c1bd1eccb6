import type { Command } from 'commander';
import { UserError } from '../../analysis/user-error.js';
import { addServerCommand } from './server-options.js';

export function addRecordCommand(program: Command): void {
  addServerCommand(program, 'record')
    .description('save how a server behaves, before migrating it')
    .action(() => {
      throw new UserError('record is not available yet.');
    });
}

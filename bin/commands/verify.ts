import type { Command } from 'commander';
import { UserError } from '../../analysis/user-error.js';
import { addServerCommand } from './server-options.js';

export function addVerifyCommand(program: Command): void {
  addServerCommand(program, 'verify')
    .description('check that a migrated server behaves as recorded, in both eras')
    .action(() => {
      throw new UserError('verify is not available yet.');
    });
}

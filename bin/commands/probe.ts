import type { Command } from 'commander';
import { UserError } from '../../analysis/user-error.js';
import { addServerCommand } from './server-options.js';

export function addProbeCommand(program: Command): void {
  addServerCommand(program, 'probe')
    .description('report which protocol revisions a running server speaks')
    .action(() => {
      throw new UserError('probe is not available yet.');
    });
}

// Lets the README's commands work on a fresh clone. Installing also builds.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

execSync(existsSync('node_modules') ? 'npm run -s build' : 'npm ci --no-audit --no-fund', { stdio: 'inherit' });

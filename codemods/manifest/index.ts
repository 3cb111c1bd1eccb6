export { type DependencyRequest, updateDependencies } from './dependencies.js';
export { engineWarning, installCommand } from './install.js';

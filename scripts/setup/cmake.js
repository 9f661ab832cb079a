import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { root } from './checkout.js';
import { run } from './shell.js';

/**
 * @param {string} folder
 * @param {string[]} settings
 */
export function configureNative(folder, settings) {
  run('cmake', ['-S', join(root, 'native'), '-B', folder, '--log-level=WARNING', ...settings]);
}

/**
 * @param {string} folder
 * @param {string[]} settings
 */
export function buildNative(folder, settings) {
  configureNative(folder, settings);
  // Visual Studio and Xcode ignore CMAKE_BUILD_TYPE, and would build for debugging.
  run('cmake', ['--build', folder, '--config', 'Release', '-j', String(availableParallelism())]);
}

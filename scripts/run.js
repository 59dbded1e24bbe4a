import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const PROJECT = fileURLToPath(new URL('..', import.meta.url))

/**
 * Runs a command in the project's root, and exits with it if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: PROJECT, stdio: 'inherit', ...options })
  if (error) fail(`could not run ${command}: ${error.message}`)
  if (status !== 0) process.exit(status ?? 1)
}

/**
 * Runs a dependency's command under this Node. Its output goes to stderr, as npm parses our stdout.
 * @param {string} dependency
 * @param {string} bin
 * @param {string[]} args
 */
export function runBin(dependency, bin, args) {
  const dir = join(PROJECT, 'node_modules', dependency)
  const script = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8')).bin[bin]
  run(process.execPath, [join(dir, script), ...args], { stdio: ['ignore', 2, 2] })
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`dsh-spill-native: ${message}`)
  process.exit(1)
}

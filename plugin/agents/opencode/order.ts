/** opencode gives a result to its plugins in the order of its `plugin` setting, which starts with the user's. */

import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { resolveUserPath } from '../../paths.ts'
import { OURS } from '../config.ts'

export type Plugin = string | [source: string, options: object]

export function opencodeDir(): string {
  return join(resolveUserPath(process.env.XDG_CONFIG_HOME || '~/.config'), 'opencode')
}

export function isOurs(entry: Plugin): boolean {
  const source = typeof entry === 'string' ? entry : entry[0]
  return resolve(source.startsWith('file:') ? fileURLToPath(source) : source) === join(opencodeDir(), OURS)
}

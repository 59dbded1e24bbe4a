import { homedir, tmpdir } from 'node:os'
import { resolve, sep } from 'node:path'

/** Makes a path that a person wrote absolute, taking a leading `~` as the home directory. */
export function resolveUserPath(path: string): string {
  const inHome = path === '~' || path.startsWith('~/') || path.startsWith(`~${sep}`)
  return inHome ? resolve(homedir(), `.${path.slice(1)}`) : resolve(path)
}

export function tempDir(): string {
  return resolve(tmpdir())
}

/** What `--root` and `--session` select. */

import { statSync } from 'node:fs'
import * as native from '#native'
import { bundleRoot, resolveUserPath, tempDir } from '../paths.ts'
import type { Options } from './arguments.ts'

interface Selection {
  scope: native.CleanupScope
  /** About temp roots that were left out. Those of other users are no failure of ours. */
  skipped: string[]
}

export async function select({ root, session }: Options): Promise<Selection> {
  const sessionDir = session && (native.isSessionDirName(session) ? session : native.sessionDirName(session))
  const kept = (root?.map(existingDirectory) ?? [bundleRoot()]).map((path) => ({
    path,
    pruneWhenEmpty: false,
  }))
  const temp = root ? { roots: [], warnings: [] } : await native.discoverDefaultRoots(tempDir())
  const roots = [...kept, ...temp.roots.map((path) => ({ path, pruneWhenEmpty: true }))]
  return { scope: { roots, sessionDir }, skipped: temp.warnings }
}

function existingDirectory(typed: string): string {
  const path = resolveUserPath(typed)
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--root: no directory at ${path}`)
  return path
}

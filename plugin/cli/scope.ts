/** What `--root` and `--session` select. */

import { statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import * as native from '#native'
import { bundleRoot, resolveUserPath, tempDir } from '../paths.ts'
import type { Options } from './arguments.ts'

interface Selection {
  scope: native.CleanupScope
  /** About temp roots that were left out. Those of other users are no failure of ours. */
  skipped: string[]
}

export async function select({ root, session }: Options): Promise<Selection> {
  const { sessionDir, itsRoot } = session ? sessionOf(session) : {}
  const named = root?.map(existingDirectory) ?? (itsRoot ? [itsRoot] : undefined)
  const kept = (named ?? [bundleRoot()]).map((path) => ({ path, pruneWhenEmpty: false }))
  const temp = named ? { roots: [], warnings: [] } : await native.discoverDefaultRoots(tempDir())
  const roots = [...kept, ...temp.roots.map((path) => ({ path, pruneWhenEmpty: true }))]
  return { scope: { roots, sessionDir }, skipped: temp.warnings }
}

/** Takes a session's id, its directory's name or path, or a locator in it. Only a path tells the root. */
function sessionOf(typed: string): { sessionDir: string; itsRoot?: string } {
  const dir = [typed, dirname(typed)].find((path) => native.isSessionDirName(basename(path)))
  if (dir === undefined) return { sessionDir: native.sessionDirName(typed) }
  return {
    sessionDir: basename(dir),
    itsRoot: dirname(dir) === '.' ? undefined : resolveUserPath(dirname(dir)),
  }
}

export function rootsOf({ roots }: native.CleanupScope): string[] {
  return roots.map((root) => root.path)
}

function existingDirectory(typed: string): string {
  const path = resolveUserPath(typed)
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--root: no directory at ${path}`)
  return path
}

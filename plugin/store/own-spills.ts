/** The spills of `run` and of other agents. They share the harness's root, but know nothing of its settings. */

import * as native from '#native'
import { tempDir } from '../paths.ts'
import { decodeRecord } from '../record.ts'

const { basename, dirname } = process.getBuiltinModule('node:path')

const KEPT_MS = 30 * 24 * 60 * 60 * 1000

/** Today's session of `tool` in `scope`, such as a project. The records of its spills must name that `tool`. */
export function ownSessionId(tool: string, scope: string): string {
  return `${prefixOf(tool)}${new Date().toISOString().slice(0, 10)} ${scope}`
}

/**
 * Removes old spills of sessions that {@link ownSessionId} named, after the save of the spill at `path`. Only
 * the first spill of a session pays for listing the roots. It never rejects.
 */
export async function expireOwnSpills(path: string): Promise<void> {
  try {
    if (!isAloneInSession(path)) return
    const temp = await native.discoverDefaultRoots(tempDir())
    const roots = [
      { path: dirname(dirname(path)), pruneWhenEmpty: false },
      ...temp.roots.map((root) => ({ path: root, pruneWhenEmpty: true })),
    ]
    const own = (await native.list({ roots, withRecords: true })).sessions.filter(isOwn)
    const ownRoots = new Set(own.map((session) => dirname(session.path)))
    await native.prune(
      {
        roots: roots.filter((root) => !root.pruneWhenEmpty || ownRoots.has(root.path)),
        sessionDirs: own.map((session) => basename(session.path)),
      },
      { cutoffMs: native.steadyNow() - KEPT_MS, dryRun: false },
    )
  } catch {
    // The next session tries again.
  }
}

function prefixOf(tool: string): string {
  return `dsh-spill-native ${tool} `
}

function isAloneInSession(path: string): boolean {
  const id = native.spillIdOf(basename(path))
  const dir = process.getBuiltinModule('node:fs').opendirSync(dirname(path))
  try {
    for (let entry; (entry = dir.readSync());) if (native.spillIdOf(entry.name) !== id) return false
    return true
  } finally {
    dir.closeSync()
  }
}

function isOwn({ path, record }: native.ListedSession): boolean {
  const { tool = '', sessionId = '' } = decodeRecord(record) ?? {}
  return sessionId.startsWith(prefixOf(tool)) && native.sessionDirName(sessionId) === basename(path)
}

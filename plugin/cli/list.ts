import { basename, dirname } from 'node:path'
import { formatSize, list } from '#native'
import type { Options } from './arguments.ts'
import { age, counted, table, type Report } from './output.ts'
import { select } from './scope.ts'

export async function run(options: Options): Promise<Report> {
  const { scope, skipped } = await select(options)
  const listing = await list(scope)
  const sessions = listing.sessions.toSorted(newestFirst)
  const files = sessions.flatMap((session) => session.files).toSorted(newestFirst)
  const fileCount = sessions.reduce((sum, session) => sum + session.fileCount, 0)
  const bytes = sessions.reduce((sum, session) => sum + session.bytes, 0)
  const warnings = [...skipped, ...listing.warnings]

  const rows = options.session
    ? table(
        ['SIZE', 'AGE', 'FILE'],
        files.map((file) => [formatSize(file.bytes), age(file.modifiedMs), file.path]),
      )
    : table(
        ['FILES', 'SIZE', 'AGE', 'SESSION'],
        sessions.map((each) => [
          String(each.fileCount),
          formatSize(each.bytes),
          age(each.modifiedMs),
          each.path,
        ]),
      )
  const roots = scope.roots.map((root) => root.path)
  const total = `${counted(fileCount, 'file')} in ${counted(sessions.length, 'session')}, ${formatSize(bytes)}`
  const nothing = `No spills${options.session ? ` of session ${options.session}` : ''} in ${roots.join(', ')}`

  const described = sessions.map(({ path, fileCount, bytes, modifiedMs = null }) => {
    return { name: basename(path), root: dirname(path), fileCount, bytes, modifiedMs }
  })
  return {
    data: { roots, sessions: described, ...(options.session && { files }), fileCount, bytes, warnings },
    lines: sessions.length > 0 ? [...rows, total] : [nothing],
    warnings,
    ok: listing.warnings.length === 0,
  }
}

function newestFirst(a: { modifiedMs?: number }, b: { modifiedMs?: number }): number {
  return (b.modifiedMs ?? 0) - (a.modifiedMs ?? 0)
}

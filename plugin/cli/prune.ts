import { basename } from 'node:path'
import { formatSize, parseDuration, prune, PruneProgress, type PruneRules } from '#native'
import { UsageError, type Options } from './arguments.ts'
import { find } from './find.ts'
import { counted, withProgress, type Report } from './output.ts'
import { rootsOf, select } from './scope.ts'
import { sizeOf } from './sizes.ts'

export async function run(options: Options): Promise<Report> {
  const rules = rulesOf(options)
  const { scope, skipped } = await select(options)
  const found = options.session || options.project ? await find(scope, options) : undefined
  const sessionDirs = found?.sessions.map((session) => basename(session.path))
  const progress = new PruneProgress()
  const status = (): string => `Pruning: ${counted(progress.examined, 'check')} done`
  const { warnings: failures, ...totals } = await withProgress(
    prune({ roots: scope.roots, sessionDirs }, rules, progress),
    status,
  )
  if (totals.keptBytes > (rules.maxBytes ?? Infinity)) {
    failures.push(`${formatSize(totals.keptBytes)} is more than --max-size, but none of it is safe to remove`)
  }

  const freed = `${formatSize(totals.freedBytes)} in ${counted(totals.removedFiles, 'file')}`
  const kept = `${formatSize(totals.keptBytes)} in ${counted(totals.keptFiles, 'file')}`
  const summary = rules.dryRun ? `Would free ${freed}, and keep ${kept}` : `Freed ${freed}, and kept ${kept}`
  const warnings = [...skipped, ...(found?.error ? found.warnings : failures)]
  return {
    data: { roots: rootsOf(scope), dryRun: rules.dryRun, ...totals, warnings },
    lines: found?.error ? [] : [summary],
    warnings,
    error: found?.error,
    ok: failures.length === 0,
  }
}

function rulesOf({
  'older-than': age,
  'max-size': size,
  session,
  project,
  'dry-run': dryRun = false,
}: Options): PruneRules {
  if (!age && !size) {
    if (!session && !project)
      throw new UsageError('prune needs --older-than, --max-size, --session or --project')
    return { cutoffMs: Infinity, includeFuture: true, dryRun }
  }
  const ageMs = age ? parseDuration(age) : Infinity
  if (ageMs === null)
    throw new UsageError(`--older-than: "${age}" is not a duration such as 7d or "12 hours"`)
  const maxBytes = size ? sizeOf('max-size', size) : undefined
  return { cutoffMs: Date.now() - ageMs, maxBytes, dryRun }
}

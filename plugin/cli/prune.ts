import { formatSize, parseDuration, parseSize, prune, PruneProgress, type PruneRules } from '#native'
import { UsageError, type Options } from './arguments.ts'
import { counted, withProgress, type Report } from './output.ts'
import { select } from './scope.ts'

export async function run(options: Options): Promise<Report> {
  const rules = rulesOf(options)
  const { scope, skipped } = await select(options)
  const progress = new PruneProgress()
  const status = (): string => `Pruning: ${counted(progress.examined, 'check')} done`
  const { warnings: failures, ...totals } = await withProgress(prune(scope, rules, progress), status)
  if (totals.keptBytes > (rules.maxBytes ?? Infinity)) {
    failures.push(`${formatSize(totals.keptBytes)} is more than --max-size, but none of it is safe to remove`)
  }

  const freed = `${formatSize(totals.freedBytes)} in ${counted(totals.removedFiles, 'file')}`
  const kept = `${formatSize(totals.keptBytes)} in ${counted(totals.keptFiles, 'file')}`
  const warnings = [...skipped, ...failures]
  return {
    data: { roots: scope.roots.map((root) => root.path), dryRun: rules.dryRun, ...totals, warnings },
    lines: [rules.dryRun ? `Would free ${freed}, and keep ${kept}` : `Freed ${freed}, and kept ${kept}`],
    warnings,
    ok: failures.length === 0,
  }
}

function rulesOf({
  'older-than': age,
  'max-size': size,
  session,
  'dry-run': dryRun = false,
}: Options): PruneRules {
  if (!age && !size) {
    if (!session) throw new UsageError('prune needs --older-than, --max-size or --session')
    return { cutoffMs: Infinity, includeFuture: true, dryRun }
  }
  const ageMs = age ? parseDuration(age) : Infinity
  if (ageMs === null)
    throw new UsageError(`--older-than: "${age}" is not a duration such as 7d or "12 hours"`)
  const maxBytes = size ? parseSize(size) : undefined
  if (maxBytes === null) throw new UsageError(`--max-size: "${size}" is not a size such as 2GB or "500 MiB"`)
  return { cutoffMs: Date.now() - ageMs, maxBytes, dryRun }
}

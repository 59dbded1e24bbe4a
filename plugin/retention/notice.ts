import type { Omitted, RetentionNotice } from './types.ts'

/** One sentence on what was left out, or `''` if nothing was. */
export function describeOmitted(omitted: Omitted, unit: RetentionNotice['unit']): string {
  if (omitted.kind === 'none') return ''
  return omitted.kind === 'exact' ? `Omitted ${omitted.count} ${unit}.` : `More ${unit} were omitted.`
}

/** What was left out, then the caller's advice on getting it back. */
export function formatRetentionNotice(
  notice: RetentionNotice,
  recovery: (notice: RetentionNotice) => string,
): string {
  const omitted = describeOmitted(notice.omitted, notice.unit)
  const advice = recovery(notice)
  return omitted && advice ? `${omitted} ${advice}` : omitted || advice
}

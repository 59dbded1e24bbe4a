/** Tells the user what they should mend. In headless mode nobody sees the harness's log, so it goes to stderr. */

import type { Context } from '@deepseek-ai/cordis'
import { escaped } from './terminal.ts'

const FREE_SPACE = 'Free some space, as with dsh-spill-native prune --older-than 7d'
const REMEDIES: Partial<Record<string, string>> = {
  ENOSPC: FREE_SPACE,
  EDQUOT: `${FREE_SPACE}, or raise the quota`,
  EFBIG: 'Raise the limit on file size (ulimit -f)',
  EMFILE: 'Raise the limit on open files (ulimit -n)',
}
const ANY_REMEDY = 'Set root to a directory that you own and can write to; dsh-spill-native doctor checks it'

export function warnOfSettings(ctx: Context, warnings: string[]): void {
  for (const warning of warnings) {
    ctx.logger.warn('%s', `dsh-spill-native: ${warning}`)
    say(warning)
  }
}

let hasWarnedOfNoStore = false

/** Later harnesses boot on without a row that fails, and say so only in their log. */
export function warnOfNoStore(cause?: unknown): void {
  if (hasWarnedOfNoStore) return
  hasWarnedOfNoStore = true
  const why = cause instanceof Error ? ` (${cause.message})` : ''
  say(
    `no spill store is mounted${why}, so large results cannot be saved, and reach the model whole. Run dsh-spill-native doctor, and mend what it names`,
  )
}

/** Returns a `catch` handler that reports a failed save, the first time that it meets each cause, and rethrows. */
export function failureReporter(): (error: unknown) => never {
  const reported = new Set<string>()
  return (error) => {
    // An abort or a wrong argument is the caller's own doing.
    if (
      error instanceof Error &&
      'syscall' in error &&
      'code' in error &&
      !reported.has(String(error.code))
    ) {
      const code = String(error.code)
      reported.add(code)
      say(`a large result was not saved (${error.message}). ${REMEDIES[code] ?? ANY_REMEDY}`)
    }
    throw error
  }
}

export function say(message: string): void {
  // Unlike a write to the stream, this cannot crash the harness when stderr is closed.
  console.error('%s', `dsh-spill-native: ${escaped(message)}`)
}

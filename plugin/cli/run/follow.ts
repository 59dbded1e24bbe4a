/** Waits for a command, and lets it be seen while it takes long. */

import { formatSize, type CommandEnding, type RunningCommand } from '#native'
import { encodeRecord, type SpillRecord } from '../../record.ts'
import { ERASE_LINE, signed, withProgress } from '../output.ts'

const PROGRESS_AFTER_MS = 1000
const UNFINISHED_AFTER_MS = 10_000

export async function follow(command: RunningCommand, record: SpillRecord): Promise<CommandEnding> {
  const following = command.follow()
  let progress: Promise<unknown> | undefined
  let naming: Promise<void> | undefined

  const showProgress = (): void => {
    if (process.getBuiltinModule('node:tty').isatty(2))
      progress = withProgress(following, () => `Running: ${formatSize(command.bytes)} so far`)
  }
  const nameUnfinished = async (): Promise<void> => {
    const path = await command.nameUnfinished(
      'run.unfinished.txt',
      encodeRecord({ ...record, unfinished: true }),
    )
    command.printNote((progress ? ERASE_LINE : '') + signed(`still running; the output so far is in ${path}`))
  }
  const timers = [
    setTimeout(showProgress, PROGRESS_AFTER_MS),
    setTimeout(() => (naming = nameUnfinished().catch(() => {})), UNFINISHED_AFTER_MS),
  ]
  try {
    return await following
  } finally {
    timers.forEach(clearTimeout)
    await Promise.allSettled([progress, naming])
  }
}

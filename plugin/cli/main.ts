#!/usr/bin/env node
/** Commands are imported on demand, so that `--help` and `doctor` work where the binary does not load. */

import { HELP, parseCommandLine, UsageError, type Options } from './arguments.ts'
import { messageOf, print, printError, printJson, type Report } from './output.ts'

interface Command {
  /** Resolves to nothing, or to an exit code, if it has printed a text of the user's. */
  run(options: Options, operands: string[]): Promise<Report | number | void>
}

async function main(argv: string[]): Promise<number> {
  const { command, options, operands } = parseCommandLine(argv)
  if (command === 'help') print(HELP.split('\n'))
  else if (command === 'version')
    print([
      process.getBuiltinModule('node:module').createRequire(import.meta.url)('../../package.json').version,
    ])
  else {
    const load = {
      run: () => import('./run/index.ts'),
      stats: () => import('./stats.ts'),
      list: () => import('./list.ts'),
      show: () => import('./show.ts'),
      prune: () => import('./prune.ts'),
      preview: () => import('./preview.ts'),
      setup: () => import('./setup/index.ts'),
      doctor: () => import('./doctor/index.ts'),
    }
    const { run }: Command = await load[command]()
    const report = await run(options, operands)
    if (typeof report !== 'object') return report ?? 0
    if (options.json) printJson(report.data)
    else print(report.lines)
    for (const warning of report.warnings) printError(`warning: ${warning}`)
    if (report.error) printError(report.error)
    return report.ok && !report.error ? 0 : 1
  }
  return 0
}

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  const misused = error instanceof UsageError
  printError(messageOf(error))
  if (misused) printError('see dsh-spill-native --help')
  return misused ? 2 : 1
})

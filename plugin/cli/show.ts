import { createReadStream, type ReadStream } from 'node:fs'
import { basename, dirname } from 'node:path'
import { isSessionDirName, spillIdOf } from '#native'
import { UsageError, type Options } from './arguments.ts'
import { filesOf, find, type FoundFile } from './find.ts'
import { printError, printText } from './output.ts'
import { printDigest } from './preview.ts'
import { rootsOf, select } from './scope.ts'

export async function run(options: Options, [wanted]: string[]): Promise<void> {
  if (!options.last === !wanted) throw new UsageError('show needs either --last, or a locator or its id')
  if (options['max-bytes'] && !options.digest) throw new UsageError('--max-bytes is for --digest')
  const { path, record } = await locate(options, wanted)
  const open = (): ReadStream => createReadStream(path)
  await (options.digest ? printDigest(open, options, record) : printText(open()))
}

async function locate(options: Options, wanted: string | undefined): Promise<FoundFile> {
  const id = wanted && spillIdOf(basename(wanted))
  if (wanted && !id) throw new Error(`"${wanted}" is neither a locator nor the id of a spill`)
  const isLocator = wanted !== undefined && isSessionDirName(basename(dirname(wanted)))
  const filters = isLocator ? { ...options, session: dirname(wanted) } : options

  const { scope } = await select(filters)
  const { sessions, warnings, error } = await find(scope, { ...filters, failed: false })
  const isWanted = (file: FoundFile): boolean =>
    file.role === 'spill' && (!id || file.id === id) && (!options.failed || file.record?.failed === true)
  let newest: FoundFile | undefined
  for (const session of sessions) {
    if (newest && newest.modifiedMs >= (session.modifiedMs ?? 0)) break
    const file = (await filesOf(session)).find(isWanted)
    if (file && file.modifiedMs > (newest?.modifiedMs ?? -Infinity)) newest = file
  }
  if (newest) return newest
  for (const warning of warnings) printError(`warning: ${warning}`)
  throw new Error(error ?? `there is no ${id ? `spill ${id}` : 'such spill'} in ${rootsOf(scope).join(', ')}`)
}

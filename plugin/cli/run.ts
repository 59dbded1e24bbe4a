import { formatSize } from '#native'
import { isErrno } from '../errors.ts'
import { bundleRoot, resolveUserPath } from '../paths.ts'
import { spillContent } from '../spill-content.ts'
import { storeSettings } from '../store/config.ts'
import { expireOwnSpills, ownSessionId } from '../store/own-spills.ts'
import { Spills } from '../store/spills.ts'
import { UsageError, type Options } from './arguments.ts'
import { start, type Printed } from './command.ts'
import { messageOf, printError, withProgress } from './output.ts'
import { maxBytesOf, printLine } from './preview.ts'

const TOOL = 'run'

export async function run(options: Options, words: string[]): Promise<number> {
  if (options.root && options.root.length > 1) throw new UsageError('run takes one --root')
  const [maxBytes, root] = [maxBytesOf(options), resolveUserPath(options.root?.[0] ?? bundleRoot())]
  const running = await start(words).catch((error: unknown) => cannotStart(words[0], error))
  if (typeof running === 'number') return running

  // The start is held back, so that a short output can go to the streams that it was meant for.
  const held: Printed[] = []
  let total = 0
  async function* longOutput(output: AsyncIterable<Printed>): AsyncIterable<Buffer> {
    for await (const printed of output) {
      held.push(printed)
      total += printed.bytes.length
      if (total > maxBytes) yield* held.splice(0).map(({ bytes }) => bytes)
    }
  }
  const project = process.cwd()
  const spilling = spillContent(
    // The root is final: a shell has expanded whatever was meant to be.
    new Spills({ ...storeSettings({}), root }),
    longOutput(running.output),
    {
      maxBytes,
      command: words.map(quoted).join(' '),
      exitCode: running.exitCode,
      sessionId: ownSessionId(TOOL, project),
      tool: TOOL,
      project,
      name: 'run.txt',
      whenUnsaved: 'preview',
    },
  ).catch((error: Error) => ({ text: '', path: undefined, error }))
  const status = (): string => `Running: ${formatSize(total)} so far`
  const { text, path, error } = await (process.stderr.isTTY ? withProgress(spilling, status, 1000) : spilling)

  for (const { to, bytes } of held) process[to].write(bytes)
  await printLine(text)
  if (error)
    printError(error instanceof RangeError ? error.message : `the output was not saved: ${error.message}`)
  if (path) await expireOwnSpills(path)
  return running.exitCode
}

/** With the exit code that a shell would give. */
function cannotStart(file: string | undefined, error: unknown): number {
  const isMissing = isErrno(error, 'ENOENT') || file === ''
  printError(isMissing ? `${file}: command not found` : `${file}: cannot be run (${messageOf(error)})`)
  return isMissing ? 127 : 126
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`
}

import { createReadStream, fstatSync } from 'node:fs'
import { parseSize } from '#native'
import { resolveUserPath } from '../paths.ts'
import { survey, type PreviewOptions } from '../preview.ts'
import { previewText } from '../standalone.ts'
import type { Chunks } from '../stream.ts'
import { UsageError, type Options } from './arguments.ts'
import { printText } from './output.ts'

export async function run(options: Options, [file = '-']: string[]): Promise<void> {
  // Node reads a directory on stdin as an empty stream.
  if (file === '-' && fstatSync(0).isDirectory()) throw new Error('EISDIR: stdin is a directory, not a text')
  await printDigest(() => (file === '-' ? process.stdin : createReadStream(resolveUserPath(file))), options)
}

export async function printDigest(
  open: () => Chunks,
  options: Options,
  { command, exitCode }: Pick<PreviewOptions, 'command' | 'exitCode'> = {},
): Promise<void> {
  const asked = { maxBytes: maxBytesOf(options), command, exitCode }
  await printLine(
    options.explain
      ? (await survey(open(), asked)).explain(asked.maxBytes)
      : await previewText(open(), asked),
  )
}

export function maxBytesOf({ 'max-bytes': size = '16000' }: Options): number {
  const maxBytes = parseSize(size)
  if (maxBytes === null) throw new UsageError(`--max-bytes: "${size}" is not a size such as 8000 or 8KB`)
  return maxBytes
}

export function printLine(text: string): Promise<void> {
  return printText([text === '' || text.endsWith('\n') ? text : `${text}\n`])
}

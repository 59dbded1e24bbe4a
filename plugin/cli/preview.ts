import { createReadStream, fstatSync } from 'node:fs'
import { resolveUserPath } from '../paths.ts'
import { survey, type PreviewOptions } from '../preview.ts'
import { previewText } from '../standalone.ts'
import type { Chunks } from '../stream.ts'
import type { Options } from './arguments.ts'
import { printLine } from './output.ts'
import { maxBytesOf } from './sizes.ts'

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

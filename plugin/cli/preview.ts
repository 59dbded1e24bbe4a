import { createReadStream } from 'node:fs'
import { parseSize } from '#native'
import { resolveUserPath } from '../paths.ts'
import { previewText } from '../standalone.ts'
import type { Chunks } from '../stream.ts'
import { UsageError, type Options } from './arguments.ts'
import { printText } from './output.ts'

export async function run(options: Options, file = '-'): Promise<void> {
  await printDigest(file === '-' ? process.stdin : createReadStream(resolveUserPath(file)), options)
}

export async function printDigest(content: Chunks, { 'max-bytes': size = '16000' }: Options): Promise<void> {
  const maxBytes = parseSize(size)
  if (maxBytes === null) throw new UsageError(`--max-bytes: "${size}" is not a size such as 8000 or 8KB`)
  const digest = await previewText(content, { maxBytes })
  await printText([digest === '' || digest.endsWith('\n') ? digest : `${digest}\n`])
}

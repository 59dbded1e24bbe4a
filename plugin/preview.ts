/** Asks the addon for a preview, for callers outside the harness. */

import * as native from '#native'
import { assertObject, assertString, invalidType } from './errors.ts'
import { budget } from './retention/budget.ts'
import { previewStyle } from './settings.ts'
import { isAsyncIterable, passStream, type Chunks } from './stream.ts'

export interface PreviewOptions {
  /** The most UTF-8 bytes to give back. */
  maxBytes: number
  /** Default `'digest'`. */
  preview?: native.PreviewOptions['style']
  /** The command that printed the text. It helps the digest to tell what kind of text that is. */
  command?: string
  /** How that command ended. For a stream, it may be a promise that settles when the stream ends. */
  exitCode?: number | null | Promise<number | null>
  signal?: AbortSignal
}

export function nativeOptions(options: PreviewOptions): native.PreviewOptions {
  assertObject(options, 'options')
  const { preview: style = 'digest', maxBytes, command, exitCode } = options
  if (command !== undefined) assertString(command, 'command')
  if (exitCode != null && !Number.isInteger(exitCode) && !(exitCode instanceof Promise))
    throw invalidType('exitCode', 'an integer', exitCode)
  return {
    style: previewStyle(style, 'preview'),
    maxBytes: budget(maxBytes, 'maxBytes'),
    command,
    exitCode: typeof exitCode === 'number' ? exitCode : undefined,
  }
}

export async function survey(
  content: string | Uint8Array | Chunks,
  options: PreviewOptions,
): Promise<native.TextPreview> {
  const [preview, { signal, exitCode }] = [nativeOptions(options), options]
  const ending = async (): Promise<native.StreamEnding> => ({ exitCode: (await exitCode) ?? undefined })
  const passed = await (isAsyncIterable(content)
    ? passStream(content, { preview, signal }, { ending })
    : native.surveyText(content, { ...preview, ...(await ending()) }, signal))
  return passed.preview!
}

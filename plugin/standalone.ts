/** The whole job in one call, for any Node program. Nothing here loads cordis. */

import * as native from '#native'
import { assertObject, assertText } from './errors.ts'
import { endingsFor, retrievalHint, withNotice } from './notice.ts'
import { budget } from './retention/budget.ts'
import { duration, previewStyle, size } from './settings.ts'
import { storeSettings, type Config } from './store/config.ts'
import { Spills } from './store/spills.ts'
import { DAY_MS } from './store/sweep.ts'
import { isAsyncIterable, passStream, type Chunks } from './stream.ts'
import { say } from './warnings.ts'

export type { Config }

export interface PreviewOptions {
  /** The most UTF-8 bytes to give back. */
  maxBytes: number
  /** Default `'digest'`. */
  preview?: native.PreviewOptions['style']
  signal?: AbortSignal
}

export interface SpillOptions extends PreviewOptions {
  /** Spills of one session share a directory. Default: one session for each day. */
  sessionId?: string
  /** Ends the file's name. Default `'result.txt'`. */
  name?: string
}

export interface SpillResult {
  /** The content itself if it fits, and otherwise its preview and a notice that names the file. */
  text: string
  /** Absent if the content fits, and so was not saved. */
  path?: string
  /** Of the whole content, in UTF-8. */
  bytes: number
}

export interface PruneOptions {
  /** Milliseconds, or an age such as `'7d'`. Default: `cleanupPeriodDays`. */
  olderThan?: number | string
  /** Also removes the oldest of the rest, until no more than this is left. */
  maxSize?: number | string
  dryRun?: boolean
}

export interface OpenSpills {
  spill(content: string | Uint8Array, options: SpillOptions): Promise<SpillResult>
  /** Each session under the root, or one session with its files. */
  list(options?: { sessionId?: string }): Promise<native.Listing>
  prune(options?: PruneOptions): Promise<native.PruneReport>
  /** Stops the daily sweep, and waits for the saves in progress. */
  close(): Promise<void>
}

export function openSpills(config: Config = {}): OpenSpills {
  assertObject(config, 'config')
  const spills = new Spills(storeSettings(config))
  spills.settings.warnings.forEach(say)
  spills.startSweeping((message) => process.emitWarning(message))
  const roots = (): native.CleanupRoot[] => {
    const path = spills.settings.root ?? native.activeDefaultRoot()
    return path === null ? [] : [{ path, pruneWhenEmpty: false }]
  }
  return {
    spill: (content, options) => spill(spills, content, options),
    list: async ({ sessionId } = {}) =>
      native.list({
        roots: roots(),
        sessionDir: sessionId === undefined ? undefined : native.sessionDirName(sessionId),
      }),
    async prune({ olderThan, maxSize, dryRun = false } = {}) {
      const expiry = spills.settings.config.cleanupPeriodDays * DAY_MS || Infinity
      const cutoffMs = Date.now() - (olderThan === undefined ? expiry : duration(olderThan, 'olderThan'))
      const maxBytes = maxSize === undefined ? undefined : size(maxSize, 'maxSize')
      return native.prune({ roots: roots() }, { cutoffMs, maxBytes, dryRun })
    },
    close: () => spills.close(),
  }
}

/** The preview alone, with no notice. Nothing is saved, and text that fits comes back unchanged. */
export async function previewText(
  content: string | Uint8Array | Chunks,
  options: PreviewOptions,
): Promise<string> {
  const [preview, { signal }] = [previewOf(options), options]
  const whole = isAsyncIterable(content) ? undefined : ifItFits(content, preview.maxBytes)
  if (whole !== undefined) return whole
  const passed = await (isAsyncIterable(content)
    ? passStream(content, { preview, signal })
    : native.surveyText(content, preview, signal))
  return passed.preview!.render(preview.maxBytes)[0]
}

async function spill(
  spills: Spills,
  content: string | Uint8Array,
  options: SpillOptions,
): Promise<SpillResult> {
  const preview = previewOf(options)
  const whole = ifItFits(content, preview.maxBytes)
  if (whole !== undefined) return { text: whole, bytes: Buffer.byteLength(content) }

  const {
    sessionId = `standalone ${new Date().toISOString().slice(0, 10)}`,
    name = 'result.txt',
    signal,
  } = options
  const { path, bytes, ...saved } = await spills.save({
    sessionId,
    suggestedName: name,
    content,
    preview,
    signal,
  })
  const lines = preview.style === 'digest' ? saved.preview!.lines : undefined
  const endings = [...endingsFor(path, retrievalHint(saved.readingCopy), lines), `Stored at: ${path}`]
  const text = withNotice(saved.preview!, endings, preview.maxBytes)
  if (text !== undefined) return { text, path, bytes }
  const error = new RangeError(
    `maxBytes (${preview.maxBytes}) is too small to name the file, which is ${path}`,
  )
  throw Object.assign(error, { code: 'ERR_OUT_OF_RANGE', path })
}

function previewOf(options: PreviewOptions): native.PreviewOptions {
  assertObject(options, 'options')
  const { preview: style = 'digest', maxBytes } = options
  return { style: previewStyle(style, 'preview'), maxBytes: budget(maxBytes, 'maxBytes') }
}

function ifItFits(content: unknown, maxBytes: number): string | undefined {
  assertText(content, 'content')
  if (content.length > maxBytes) return undefined
  const text = typeof content === 'string' ? content : Buffer.from(content).toString()
  return Buffer.byteLength(text) <= maxBytes ? text : undefined
}

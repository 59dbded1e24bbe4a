/** Saves an oversized result, and builds what stands in its place. */

import type { Context } from '@deepseek-ai/cordis'
import type { SaveTextSpill, SpillSource } from '@deepseek-ai/dsh-spill'
import { surveyText, type PreviewOptions, type TextPreview } from '#native'
import { endingsFor, retrievalHint, withNotice } from '../notice.ts'
import { encodeRecord, type SpillRecord } from '../record.ts'
import { onePassOf } from '../store/one-pass.ts'
import type { Cap } from './cap.ts'
import type { PreviewSettings } from './config.ts'
import { textsOf, type Part } from './shell/streams.ts'

export interface Version {
  parts: Part[]
  beginningIsLost?: boolean
}

export interface Oversized {
  /** The whole, and then any lesser form of it to save if that cannot be. */
  versions: [Version, ...Version[]]
  sessionId: SaveTextSpill['owner']['sessionId'] | undefined
  source: SpillSource
  record: SpillRecord | undefined
}

interface Spill {
  locator: string
  hint: string
  preview: TextPreview
}

const LOST = ' The beginning of the output is lost, and is not in the file either.'

/** Rejects, with the reason, if the result has to stay as it is. */
export async function replace(
  ctx: Context,
  result: Oversized,
  cap: Cap,
  settings: PreviewSettings,
): Promise<string> {
  const options = {
    style: settings.preview,
    maxBytes: Math.min(settings.maxPreviewBytes, cap.replacementBytes),
  }
  const fit = (preview: TextPreview, endings: string[]): string => {
    // `maxPreviewBytes` gives way to the notice, since the only other choice is the whole result.
    const text =
      withNotice(preview, endings, options.maxBytes) ??
      withNotice(preview, endings.slice(-1), cap.replacementBytes, 0)
    if (text === undefined) throw new Error('the notice alone exceeds the cap')
    return text
  }

  let failure: unknown
  for (const { parts, beginningIsLost } of result.versions) {
    const spill = await save(ctx, result, parts, options).catch((error: unknown) => void (failure = error))
    if (!spill) continue
    const endings = endingsFor(
      spill.locator,
      spill.hint,
      options.style === 'digest' ? spill.preview.lines : undefined,
    )
    return fit(
      spill.preview,
      beginningIsLost ? [...endings.map((ending) => ending + LOST), ...endings] : endings,
    )
  }
  if (settings.whenUnsaved === 'inline') throw failure

  const { toolName, label } = result.source
  ctx.logger.warn('%s', `dsh-spill-native: the ${toolName} ${label} was not saved: ${String(failure)}`)
  const { preview } = await surveyText(result.versions[0].parts, options)
  const advice = `The full result, of ${preview.lines} lines, was not saved. To see more, ask for less output.`
  return fit(preview, [advice, 'The full result was not saved.'])
}

async function save(
  ctx: Context,
  { sessionId, source, record }: Oversized,
  parts: Part[],
  preview: PreviewOptions,
): Promise<Spill> {
  if (sessionId === undefined) throw new Error('no session owns the call')
  const store = ctx.get('spillStore')
  if (!store) throw new Error('no ctx.spillStore is mounted')
  const suggestedName = `${source.toolName}.txt`

  const request = {
    sessionId,
    suggestedName,
    content: parts,
    preview,
    record: record && encodeRecord(record),
  }
  const saved = await onePassOf(store)?.save(request)
  if (saved) return { locator: saved.path, hint: retrievalHint(saved.readingCopy), preview: saved.preview! }
  const content = (await textsOf(parts)).join('')
  const [ref, surveyed] = await Promise.all([
    store.saveText({ owner: { sessionId }, source, suggestedName, content }),
    surveyText(content, preview),
  ])
  return { locator: ref.locator, hint: ref.retrievalHint, preview: surveyed.preview }
}

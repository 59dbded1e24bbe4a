/** Saves an oversized result, and builds what stands in its place. */

import type { Context } from '@deepseek-ai/cordis'
import type { SaveTextSpill, SpillSource } from '@deepseek-ai/dsh-spill'
import { surveyText, type PreviewOptions, type TextPreview } from '#native'
import { endingsFor, retrievalHint, withNotice } from '../notice.ts'
import { onePassOf } from '../store/one-pass.ts'
import type { Cap } from './cap.ts'
import type { PreviewSettings } from './config.ts'

export interface Oversized {
  texts: string[]
  sessionId: SaveTextSpill['owner']['sessionId'] | undefined
  source: SpillSource
}

interface Spill {
  locator: string
  hint: string
  preview: TextPreview
}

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
  let spill: Spill
  try {
    spill = await save(ctx, result, options)
  } catch (error) {
    if (settings.whenUnsaved === 'inline') throw error
    ctx.logger.warn(
      '%s',
      `dsh-spill-native: the ${result.source.toolName} ${result.source.label} was not saved: ${String(error)}`,
    )
    const { preview } = await surveyText(result.texts, options)
    return fit(preview, [
      `The full result, of ${preview.lines} lines, was not saved. To see more, ask for less output.`,
      'The full result was not saved.',
    ])
  }
  return fit(
    spill.preview,
    endingsFor(spill.locator, spill.hint, options.style === 'digest' ? spill.preview.lines : undefined),
  )
}

async function save(
  ctx: Context,
  { texts, sessionId, source }: Oversized,
  preview: PreviewOptions,
): Promise<Spill> {
  if (sessionId === undefined) throw new Error('no session owns the call')
  const store = ctx.get('spillStore')
  if (!store) throw new Error('no ctx.spillStore is mounted')
  const suggestedName = `${source.toolName}.txt`

  const saved = await onePassOf(store)?.save({ sessionId, suggestedName, content: texts, preview })
  if (saved) return { locator: saved.path, hint: retrievalHint(saved.readingCopy), preview: saved.preview! }
  const [ref, surveyed] = await Promise.all([
    store.saveText({ owner: { sessionId }, source, suggestedName, content: texts.join('') }),
    surveyText(texts, preview),
  ])
  return { locator: ref.locator, hint: ref.retrievalHint, preview: surveyed.preview }
}

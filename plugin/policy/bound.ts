/** Saves an oversized result and builds what stands in its place. */

import type { Context } from '@deepseek-ai/cordis'
import type { SpillSource } from '@deepseek-ai/dsh-spill'
import type { CodeDispatchLog, ToolExecution } from '@deepseek-ai/dsh-tools'
import { surveyText } from '#native'
import { retrievalHint, storedAt, withNotice } from '../notice.ts'
import { onePassOf } from '../store/one-pass.ts'
import type { Cap } from './cap.ts'

type Content = CodeDispatchLog['content']

/** Resolves to the replacement, or to nothing if the content is to stay. It never rejects. */
export async function bound(
  ctx: Context,
  cap: Cap,
  content: Content,
  exec: ToolExecution,
  source: SpillSource,
): Promise<Content | undefined> {
  try {
    if (!content.every((block) => block.type === 'text')) return undefined
    const texts = content.map((block) => block.text)
    if (cap.holds(texts)) return undefined
    const sessionId = exec.agent?.session.header.id
    if (sessionId === undefined) throw new Error('no session owns the call')
    const store = ctx.get('spillStore')
    if (!store) throw new Error('no ctx.spillStore is mounted')

    const [suggestedName, preview] = [
      `${source.toolName}.txt`,
      { style: 'ends', maxBytes: cap.replacementBytes } as const,
    ]
    const saved = await onePassOf(store)?.save({ sessionId, suggestedName, content: texts, preview })
    const [ref, surveyed] = saved
      ? [{ locator: saved.path, retrievalHint: retrievalHint(saved.readingCopy) }, saved]
      : await Promise.all([
          store.saveText({ owner: { sessionId }, source, suggestedName, content: texts.join('') }),
          surveyText(texts, preview),
        ])
    const text = withNotice(surveyed.preview!, storedAt(ref.locator, ref.retrievalHint), preview.maxBytes)
    if (text === undefined) throw new Error('the notice alone exceeds the cap')
    return [{ type: 'text', text }]
  } catch (error) {
    ctx.logger.warn(
      '%s',
      `dsh-spill-native: the ${source.toolName} ${source.label} stays inline: ${String(error)}`,
    )
    return undefined
  }
}

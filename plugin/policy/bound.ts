/** Saves an oversized result and builds what stands in its place. */

import type { Context } from '@deepseek-ai/cordis'
import type { SpillRef, SpillSource } from '@deepseek-ai/dsh-spill'
import type { CodeDispatchLog, ToolExecution } from '@deepseek-ai/dsh-tools'
import { TextSurvey } from '#native'
import { readSlices } from '../slices.ts'
import type { Cap } from './cap.ts'

type Content = CodeDispatchLog['content']

const BEFORE_NOTICE = '\n\n'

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
    const text = texts.join('')
    const sessionId = exec.agent?.session.header.id
    if (sessionId === undefined) throw new Error('no session owns the call')
    const store = ctx.get('spillStore')
    if (!store) throw new Error('no ctx.spillStore is mounted')

    const request = { owner: { sessionId }, source, suggestedName: `${source.toolName}.txt`, content: text }
    const [ref, survey] = await Promise.all([store.saveText(request), surveyOf(text, cap.replacementBytes)])
    return [{ type: 'text', text: replacement(survey, ref, cap.replacementBytes) }]
  } catch (error) {
    ctx.logger.warn(
      '%s',
      `dsh-spill-native: the ${source.toolName} ${source.label} stays inline: ${String(error)}`,
    )
    return undefined
  }
}

async function surveyOf(text: string, cap: number): Promise<TextSurvey> {
  const survey = new TextSurvey(cap)
  await readSlices(text, (...slice) => survey.push(...slice))
  return survey
}

function replacement(survey: TextSurvey, ref: SpillRef, cap: number): string {
  // Later harnesses recognise a spill by exactly this form.
  const notice = (omitted: number): string =>
    `(Omitted ${omitted} bytes. Full formatted result stored at: ${ref.locator}. ${ref.retrievalHint})`.toWellFormed()

  // No count has more digits than the total.
  const room = cap - Buffer.byteLength(notice(survey.total))
  if (room < 0) throw new Error('the notice alone exceeds the cap')
  const [preview, omitted] = survey.preview(Math.max(0, room - BEFORE_NOTICE.length))
  return preview ? preview + BEFORE_NOTICE + notice(omitted) : notice(omitted)
}

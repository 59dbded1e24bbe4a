/** Cuts a command's whole output back to what the shell would have shown. */

import type { PostToolDecision } from '@deepseek-ai/dsh-tools'
import { retainChunk } from '#native'
import { textsOf, withText, type Content } from '../content.ts'
import { lostLine, STDERR, type StreamName } from './streams.ts'

/** The end of each stream of `text`, in `maxBytes` at most. */
export function clipped(text: string, maxBytes: number): string {
  const at = text.startsWith(STDERR) ? 0 : text.indexOf(`\n${STDERR}`) + 1 || undefined
  if (at === undefined) return endOf('stdout', text, maxBytes)
  const [out, errors, left] = [text.slice(0, at), text.slice(at + STDERR.length), maxBytes - STDERR.length]
  const stderr = endOf('stderr', errors, Math.max(left >> 1, left - 3 * out.length))
  return endOf('stdout', out, left - Buffer.byteLength(stderr)) + STDERR + stderr
}

function endOf(name: StreamName, text: string, maxBytes: number): string {
  if (text.length <= maxBytes && Buffer.byteLength(text) <= maxBytes) return text
  const bytes = Math.max(0, maxBytes - lostLine(name).length)
  return lostLine(name) + retainChunk(text.slice(-bytes - 1), 0, bytes)[0]
}

/** A decision that gives the model no more than `maxBytes`, unless `isSmall` passes it. `content` is the result's own. */
export function clippedDecision(
  decision: PostToolDecision,
  content: Content,
  maxBytes: number,
  isSmall: (texts: string[]) => boolean,
): PostToolDecision {
  const clip = (blocks: Content): Content => {
    const texts = textsOf(blocks)
    return isSmall(texts) ? blocks : withText(blocks, clipped(texts.join(''), maxBytes))
  }
  if (decision.kind === 'block') return { ...decision, feedback: clip(decision.feedback) }
  if (!Object.hasOwn(decision, 'value')) {
    const { additionalContexts } = decision
    const blocks = clip(decision.content ?? content)
    return { kind: 'accept', content: blocks, ...(additionalContexts && { additionalContexts }) }
  }
  const clipString = (key: string, each: unknown): unknown =>
    typeof each === 'string' && !isSmall([each]) ? clipped(each, maxBytes >> 1) : each
  return { ...decision, value: JSON.parse(JSON.stringify(decision.value, clipString)) } as PostToolDecision
}

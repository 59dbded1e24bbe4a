/** A short text beside an image says what the image is, so it stays there when the rest is spilled. */

import { Cap } from './cap.ts'
import type { Content } from './content.ts'
import type { Limits } from './step.ts'

const MAX_CAPTION_BYTES = 512
/** What a block costs against a cap in tokens, beyond its text. */
const BLOCK_BYTES = 20
/** Captions leave this to the notice, and half of the rest to the preview. */
const NOTICE_BYTES = 1024

/** The indexes of the blocks that stay, and the limits that they leave for what replaces the others. */
export function captionsOf(content: Content, limits: Limits): { captions: number[]; left: Limits } {
  const { cap, settings } = limits
  const { maxPreviewBytes } = settings
  const room = Math.min(cap.replacementBytes, maxPreviewBytes === 'auto' ? Infinity : maxPreviewBytes)
  const captions: number[] = []
  let used = 0
  for (const [at, block] of content.entries()) {
    const isBesideImage = content[at - 1]?.type === 'image' || content[at + 1]?.type === 'image'
    if (block.type !== 'text' || !isBesideImage) continue
    const bytes = Buffer.byteLength(block.text.slice(0, MAX_CAPTION_BYTES + 1))
    if (bytes > MAX_CAPTION_BYTES || used + bytes + BLOCK_BYTES > (room - NOTICE_BYTES) / 2) continue
    captions.push(at)
    used += bytes + BLOCK_BYTES
  }
  const left = {
    cap: new Cap(cap.replacementBytes - used),
    settings: { ...settings, maxPreviewBytes: maxPreviewBytes === 'auto' ? maxPreviewBytes : room - used },
  }
  return { captions, left }
}

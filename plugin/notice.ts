/** Puts a preview and its closing notice together, within a size. */

import type { TextPreview } from '#native'

export const STOCK_HINT = 'Use read with offset/limit, or grep this path to search within it.'

const BEFORE_NOTICE = '\n\n'

export function retrievalHint(readingCopy: string | undefined): string {
  if (readingCopy === undefined) return STOCK_HINT
  return `${STOCK_HINT} To see all of it, use the copy at ${readingCopy} where long lines wrap at ↩ and NUL is ␀.`
}

/** Later harnesses recognise a spill by exactly this form. */
export function storedAt(locator: string, hint: string): string {
  return `Full formatted result stored at: ${locator}. ${hint}`
}

/** Nothing if the notice alone is over `maxBytes`. */
export function withNotice(preview: TextPreview, ending: string, maxBytes: number): string | undefined {
  const notice = (omitted: number): string => `(Omitted ${omitted} bytes. ${ending})`.toWellFormed()
  // No count has more digits than the total.
  const room = maxBytes - Buffer.byteLength(notice(preview.bytes))
  if (room < 0) return undefined
  const [shown, omitted] = preview.render(Math.max(0, room - BEFORE_NOTICE.length))
  return shown ? shown + BEFORE_NOTICE + notice(omitted) : notice(omitted)
}

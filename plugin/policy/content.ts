/** The blocks of a tool's result. */

import type { CodeDispatchLog } from '@deepseek-ai/dsh-tools'

export type Content = CodeDispatchLog['content']

export function textsOf(content: Content): string[] {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : []))
}

/** With one block of `text` in place of all the texts but those at the indexes in `kept`. It stands where the first did. */
export function withText(content: Content, text: string, kept: number[] = []): Content {
  const isReplaced = (block: Content[number], at: number): boolean =>
    block.type === 'text' && !kept.includes(at)
  const first = content.findIndex(isReplaced)
  return content.flatMap((block, at): Content => {
    if (at === first) return [{ type: 'text', text }]
    return isReplaced(block, at) ? [] : [block]
  })
}

/** The blocks of a tool's result. */

import type { CodeDispatchLog } from '@deepseek-ai/dsh-tools'

export type Content = CodeDispatchLog['content']

export function textsOf(content: Content): string[] {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : []))
}

/** With one block of `text` where the first text stood, and no other text. */
export function withText(content: Content, text: string): Content {
  const first = content.findIndex((block) => block.type === 'text')
  return content.flatMap((block, at): Content => {
    if (at === first) return [{ type: 'text', text }]
    return block.type === 'text' ? [] : [block]
  })
}

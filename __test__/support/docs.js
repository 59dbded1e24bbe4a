import { join } from 'node:path'
import { PROJECT } from './child.js'
import { read } from './store.js'

/** The fenced blocks of one language in a page, as a reader would paste them. */
export function snippets(page, language) {
  const fenced = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, 'gm')
  return [...read(join(PROJECT, page)).matchAll(fenced)].map(([, code]) => code)
}

export function snippet(page, language, including) {
  const found = snippets(page, language).filter((code) => code.includes(including))
  if (found.length !== 1) throw new Error(`${page} has ${found.length} snippets with ${including}`)
  return found[0]
}

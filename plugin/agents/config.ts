/** Reads the files of an agent's configuration. What is missing is empty, and what is damaged throws. */

import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser'

/** The name of our folder in an agent's configuration directory, and of the plugin that it holds. */
export const OURS = 'dsh-spill-native'

export function readText(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : ''
}

/** Comments and trailing commas are allowed, as they are in opencode. */
export function readJson<Shape>(file: string): Partial<Shape> {
  const [text, errors] = [readText(file), [] as ParseError[]]
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  if (!errors[0]) return value ?? {}
  const line = text.slice(0, errors[0].offset).split('\n').length
  throw new Error(`${file} is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}`)
}

/** The paths in `dir`, in order and without the hidden ones. */
export function entriesOf(dir: string): string[] {
  const names = existsSync(dir) ? readdirSync(dir).toSorted() : []
  return names.filter((name) => !name.startsWith('.')).map((name) => join(dir, name))
}

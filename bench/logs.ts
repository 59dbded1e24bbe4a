/** A file of real logs or outputs: one JSON object a line, compressed with xz or not. */

import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

export interface Log {
  /** `<language>/<project>/...`, or any name. */
  name: string
  text: string
  /** The lines that explain the failure, in plain form. */
  evidence: string[]
}

export function readRecords<Each>(path: string): Each[] {
  const bytes = path.endsWith('.xz')
    ? execFileSync('xz', ['-dc', path], { maxBuffer: Infinity })
    : readFileSync(path)
  return bytes
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Each)
}

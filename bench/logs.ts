/** A file of real logs: one JSON object a line, compressed with xz or not. */

import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

export interface Log {
  /** `<language>/<project>/...`, or any name. */
  name: string
  text: string
  /** The lines that explain the failure, in plain form. */
  evidence: string[]
}

export function readLogs(path: string): Log[] {
  const bytes = path.endsWith('.xz')
    ? execFileSync('xz', ['-dc', path], { maxBuffer: Infinity })
    : readFileSync(path)
  return bytes
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Log)
}

/** Every third project in order of name. The digest's weights were tuned on the others. */
export function heldOut(logs: Log[]): Log[] {
  const projectOf = ({ name }: Log): string => name.split('/')[1] ?? name
  const projects = [...new Set(logs.map(projectOf))].sort()
  return logs.filter((log) => projects.indexOf(projectOf(log)) % 3 === 2)
}

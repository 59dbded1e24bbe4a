/** Finds and runs the command of the harness or of an agent. */

import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'

const ON_WINDOWS = process.platform === 'win32'
const TIMEOUT_MS = 120_000

export function findProgram(name: string): string | undefined {
  const dirs = process.env.PATH?.split(delimiter).filter(Boolean) ?? []
  const names = ON_WINDOWS ? [`${name}.cmd`, `${name}.exe`] : [name]
  return dirs.flatMap((dir) => names.map((each) => join(dir, each))).find((path) => existsSync(path))
}

/** Rejects unless it succeeds. */
export function runProgram(
  path: string,
  args: string[],
  env?: object,
): Promise<{ stdout: string; stderr: string }> {
  const options = { timeout: TIMEOUT_MS, env: { ...process.env, ...env } }
  // Only a shell can run a .cmd file, and no name on Windows holds a quote.
  const running = ON_WINDOWS
    ? promisify(execFile)([path, ...args].map((word) => `"${word}"`).join(' '), { ...options, shell: true })
    : promisify(execFile)(path, args, options)
  running.child.stdin?.end()
  return running
}

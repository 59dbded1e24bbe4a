/** A shell that has our command on its PATH. Its pipes, unlike those of Node's `spawn`, are real ones. */

import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { noticeOf } from '../../support/registry.ts'
import { start } from './child.js'
import { BIN } from './cli.js'
import { scratch } from './store.js'

export function shellEnvironment() {
  const bin = scratch()
  fs.writeFileSync(join(bin, 'dsh-spill-native'), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
    mode: 0o755,
  })
  return { PATH: `${bin}:${process.env.PATH}`, DSH_HOME: scratch(), TMPDIR: scratch(), SHELL: '/bin/sh' }
}

/** The shell leads a process group of its own, so no signal to that group can reach the tests. */
export function startShell(script, { env, ...options } = {}) {
  return start(['sh', '-c', script], { ...options, detached: true, env: { ...shellEnvironment(), ...env } })
}

export const inShell = (script, options) => startShell(script, options).ended

export const seq = (last) => Array.from({ length: last }, (_, n) => `${n + 1}\n`).join('')
export const locatorIn = (stdout) => noticeOf(stdout.trimEnd()).locator

/** Resolves to what `check` gives, once that is truthy. */
export async function until(check) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(25)) {
    const found = check()
    if (found) return found
  }
  throw new Error(`it never came to be that ${check}`)
}

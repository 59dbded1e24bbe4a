/** Runs test code in a process of its own, where it can have limits, mounts, signals and another user. */

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import * as store from './store.js'

export const PROJECT = join(import.meta.dirname, '..', '..')

/** What code in a child can use, under the names that the test files give it. */
const PRELUDE = `import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { ${Object.keys(store)} } from '${new URL('store.js', import.meta.url)}'`

export function start(
  [command, ...args],
  { env, cwd = PROJECT, timeout = 240_000, stdin = 'ignore', detached } = {},
) {
  const child = spawn(command, args, {
    cwd,
    // Windows names its temp directory by TEMP.
    env: { ...process.env, ...(env?.TMPDIR && { TEMP: env.TMPDIR }), ...env },
    timeout,
    killSignal: 'SIGKILL',
    stdio: [stdin, 'pipe', 'pipe'],
    detached,
  })
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)])
  return {
    child,
    ended: ended.then(([[status, signal], stdout, stderr]) => ({ status, signal, stdout, stderr })),
  }
}

/** Rejects, with what the command printed, unless it succeeds. */
export async function run(command, options) {
  const { status, signal, stdout, stderr } = await start(command, options).ended
  if (status !== 0) throw new Error(`${command[0]} ended with ${signal ?? status}:\n${stdout}\n${stderr}`)
  return stdout
}

/** The command that calls `body(input)` and prints the result. `body` cannot use its closure. */
export function node(body, input) {
  const source = `${PRELUDE}\nconsole.log(JSON.stringify((await (${body})(${JSON.stringify(input)})) ?? null))`
  return [process.execPath, '--expose-gc', '--input-type=module', '--eval', source]
}

/** Resolves to what `body(input)` returns. `under` is a command that runs its arguments. */
export async function inChild(body, input, { under = [], env } = {}) {
  return JSON.parse(await run([...under, ...node(body, input)], { env: { TMPDIR: store.scratch(), ...env } }))
}

export const afterShell = (script, argument = 'sh') => ['sh', '-ec', `${script}; exec "$@"`, argument]

const UNSHARE = ['unshare', '--mount', ...(process.getuid?.() === 0 ? [] : ['--map-root-user'])]

/** Mounts that only the child sees. */
export const mounted = {
  tmpfs: (dir, options) => [...UNSHARE, ...afterShell(`mount -t tmpfs -o ${options} none "$0"`, dir)],
  /** A filesystem with neither unnamed files nor an exclusive rename. */
  fuse: (dir) => [...UNSHARE, 'sh', '-ec', 'bindfs "$0" "$0"; trap \'umount "$0"\' EXIT; "$@"', dir],
}

/** Logs the system calls named, and `injections` make some fail. */
export function traced(log, calls, ...injections) {
  const faults = injections.flatMap((injection) => ['-e', `inject=${injection}`])
  return ['strace', '-f', '-y', '-o', log, '-e', `trace=${calls}`, ...faults]
}

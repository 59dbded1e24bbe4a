/**
 * Processes save under one quota while they are killed at random and their sessions grow old. They are all
 * stopped now and then, wherever they are, so that the root can be measured at one instant.
 */

import assert from 'node:assert/strict'
import { fork, spawnSync, type ChildProcess } from 'node:child_process'
import { randomInt, randomUUID } from 'node:crypto'
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isErrno } from 'dsh-spill-native'
import { saveText, SpillQuota } from 'dsh-spill-native/native'
import { kill, unlessGone } from './faults.ts'

const [SAVERS, QUOTA_BYTES] = [4, 10e6]

async function saveForEver(root: string, largestBytes: number): Promise<void> {
  const quota = new SpillQuota(QUOTA_BYTES)
  process.on('disconnect', () => process.exit())
  const loop = async (): Promise<never> => {
    for (;;) {
      const [sessionId, paths] = [randomUUID(), new Array<string>()]
      for (let left = randomInt(1, 9); left > 0; left--) {
        const content = ''.padEnd(randomInt(1, largestBytes), randomInt(4) === 0 ? 'one,line,' : 'a line\n')
        try {
          const saved = await saveText({
            root,
            sessionId,
            suggestedName: 'x',
            content,
            quota,
            readingCopy: true,
          })
          paths.push(saved.path)
        } catch (error) {
          if (!isErrno(error, 'EDQUOT')) throw error
          await sleep(10)
        }
      }
      process.send?.(paths)
    }
  }
  await Promise.all([loop(), loop()])
}

function stop(savers: ChildProcess[]): void {
  for (const saver of savers) saver.kill('SIGSTOP')
  const pids = savers.map((saver) => saver.pid).join()
  const states = (): string =>
    spawnSync('ps', ['-L', '-o', 'state=', '-p', pids], { encoding: 'utf8' }).stdout
  while (/[^T\s]/.test(states()));
}

export async function soakQuota(seconds: number, { largestBytes }: { largestBytes: number }): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), 'dsh-soak-'))
  const counts = { saved: 0, kills: 0, measurements: 0, above: 0, highestBytes: 0 }
  const named = (): string[] =>
    readdirSync(root, { recursive: true, encoding: 'utf8' })
      .filter((file) => /[\\/][0-9a-f]{12}/.test(file))
      .map((file) => join(root, file))
  let fresh: string[] = []

  const startSaver = (): ChildProcess =>
    fork(import.meta.filename, ['--quota-saver', root, `${largestBytes}`])
      .on('message', (paths: string[]) => fresh.push(...paths))
      .on('exit', (_, signal) => assert.equal(signal, 'SIGKILL', 'a saver failed'))
  const measure = (): number => {
    const bytes = named().reduce((sum, path) => sum + statSync(path).size, 0)
    counts.measurements++
    counts.above += Number(bytes > QUOTA_BYTES)
    counts.highestBytes = Math.max(counts.highestBytes, bytes)
    return bytes
  }

  const aged = new Set<string>()
  const savers = Array.from({ length: SAVERS }, startSaver)
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(randomInt(100))) {
    stop(savers)
    measure()
    for (const path of fresh) assert.ok(aged.has(path) || existsSync(path), `${path} was removed while live`)
    counts.saved += fresh.length
    fresh = []
    const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000)
    for (const path of named().filter((each) => !aged.has(each))) {
      unlessGone(() => utimesSync(path, twoDaysAgo, twoDaysAgo))
      aged.add(path)
    }
    for (const saver of savers) saver.kill('SIGCONT')
    if (randomInt(6) > 0) continue
    await sleep(randomInt(20))
    await Promise.all(savers.splice(randomInt(SAVERS), 1, startSaver()).map(kill))
    counts.kills++
  }
  await Promise.all(savers.map(kill))
  rmSync(root, { recursive: true })

  console.log(`Saves of up to ${largestBytes} bytes under a quota of ${QUOTA_BYTES}:`, counts)
  assert.ok(counts.saved * largestBytes > 4 * QUOTA_BYTES, 'too little was saved to fill the quota')
  // One save at a time has been named and has yet to make its room. It may have a reading copy.
  assert.ok(counts.highestBytes <= QUOTA_BYTES + 2.01 * largestBytes, 'the quota did not hold')
}

const [role, root = '', largestBytes] = process.argv.slice(2)
if (role === '--quota-saver') await saveForEver(root, Number(largestBytes))

/**
 * Processes save and sweep in one root while they are killed at random and its directories are removed.
 * Every acknowledged locator is checked byte for byte.
 */

import assert from 'node:assert/strict'
import { fork, type ChildProcess } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Context } from '@deepseek-ai/cordis'
import type { SaveTextSpill } from '@deepseek-ai/dsh-spill'
import Store, { sessionDir, sweepSpillRoots } from 'dsh-spill-native'
import { kill, unlessGone } from './faults.ts'

const [SAVERS, SESSIONS] = [4, 8]
const LINES = ['plain ascii\n', 'café\r\n', '中文😀\n', 'one,long,line,']

/** A file's name holds the seed of its text, so any file can be checked. */
function textOf(seed: number): string {
  const length = seed % 50 === 0 ? seed % 8e6 : seed % 2e5
  return `${seed}\n`.padEnd(length, LINES[seed % LINES.length]).toWellFormed()
}

async function saveForEver(root: string): Promise<void> {
  const ctx = new Context()
  await ctx.plugin(Store, { root, cleanupPeriodDays: 0, fsync: randomInt(4) === 0 })
  process.on('disconnect', () => process.exit())
  const loop = async (): Promise<never> => {
    for (;;) {
      const seed = randomInt(1e9)
      const request = {
        owner: { sessionId: `${randomInt(SESSIONS)}` },
        suggestedName: `${seed}`,
        content: textOf(seed),
      }
      process.send?.((await ctx.spillStore.saveText(request as SaveTextSpill)).locator)
      // Or the savers would outrun the checks.
      await once(process, 'message')
      if (seed % 20 === 0)
        await sweepSpillRoots({
          roots: [{ path: root, pruneWhenEmpty: true }],
          cutoffMs: 0,
          warn: assert.fail,
        })
    }
  }
  await Promise.all([loop(), loop(), loop()])
}

export async function soakSaves(seconds: number): Promise<void> {
  const base = mkdtempSync(join(tmpdir(), 'dsh-soak-'))
  const root = join(base, 'root')
  const counts = { acknowledged: 0, unacknowledged: 0, kills: 0, removals: 0 }
  /** Directories are taken away by renaming, so that what was in them can still be checked. */
  const movedAway: string[] = []

  const check = (path: string): void => {
    const seed = Number(basename(path).split('-')[1])
    assert.ok(readFileSync(path).equals(Buffer.from(textOf(seed))), `${path} is not whole`)
    rmSync(path)
    rmSync(join(dirname(path), `${basename(path).slice(0, 12)}.readable.txt`), { force: true })
  }
  const acknowledge = (locator: string): void => {
    const [session, name] = [basename(dirname(locator)), basename(locator)]
    const found = [root, ...movedAway.slice(-50).toReversed()].some((dir) =>
      unlessGone(() => check(join(dir, session, name))),
    )
    assert.ok(found, `${locator} was acknowledged, and is nowhere`)
    counts.acknowledged++
  }
  const startSaver = (): ChildProcess => {
    const saver = fork(import.meta.filename, ['--saver', root])
    saver.on('message', (locator: string) => {
      acknowledge(locator)
      // It may have been killed since.
      saver.send('checked', () => {})
    })
    return saver.on('exit', (_, signal) => assert.equal(signal, 'SIGKILL', 'a saver failed'))
  }
  const takeAway = (): void => {
    const session = sessionDir(root, `${randomInt(SESSIONS)}`)
    const grave = mkdtempSync(join(base, 'moved-'))
    movedAway.push(grave)
    const [from, to] = randomInt(4) === 0 ? [root, grave] : [session, join(grave, basename(session))]
    if (unlessGone(() => renameSync(from, to))) counts.removals++
    // A directory that holds only unnamed files can really be removed under its saves.
    if (unlessGone(() => rmdirSync(sessionDir(root, `${randomInt(SESSIONS)}`)))) counts.removals++
  }

  const savers = Array.from({ length: SAVERS }, startSaver)
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(randomInt(100))) {
    takeAway()
    if (randomInt(8) > 0) continue
    await Promise.all(savers.splice(randomInt(SAVERS), 1, startSaver()).map(kill))
    counts.kills++
  }
  await Promise.all(savers.map(kill))

  for (const file of readdirSync(base, { recursive: true, encoding: 'utf8' })) {
    if (!/^[0-9a-f]{12}-/.test(basename(file))) continue
    check(join(base, file))
    counts.unacknowledged++
  }
  rmSync(base, { recursive: true })
  assert.ok(counts.acknowledged > 0, 'nothing was saved')
  console.log('Every file under a final name was whole:', counts)
}

const [role, root = ''] = process.argv.slice(2)
if (role === '--saver') await saveForEver(root)

/** Stock has no sweep, so the baseline is the plain loop that a JavaScript one would be. */

import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { lstat, readdir, rmdir, unlink } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { sessionDir, sweepSpillRoots } from 'dsh-spill-native'
import { inFreshProcess } from './footprint.ts'
import { median, timed } from './measure.ts'
import { figure, printTable, times } from './report.ts'
import { mount, ourStore, ROOT } from './stores.ts'
import { KB, textOf } from './texts.ts'

const [SESSIONS, FILES_EACH] = [100, 1000]
const root = join(ROOT, 'swept')

/** The files are empty, or the time would be the disk's for whichever of them it had written back by then. */
function fill(): void {
  rmSync(root, { recursive: true, force: true })
  for (let session = 0; session < SESSIONS; session++) {
    const dir = sessionDir(root, `old ${session}`)
    mkdirSync(dir, { recursive: true, mode: 0o700 })
    for (let file = 0; file < FILES_EACH; file++) {
      const path = join(dir, `${String(file).padStart(12, '0')}-bash.txt`)
      writeFileSync(path, '')
      utimesSync(path, 1, 1)
    }
  }
}

async function plainSweep(cutoffMs: number): Promise<void> {
  for (const session of await readdir(root)) {
    for (const name of await readdir(join(root, session))) {
      const path = join(root, session, name)
      if ((await lstat(path)).mtimeMs < cutoffMs) await unlink(path)
    }
    await rmdir(join(root, session)).catch(() => {})
  }
}

export async function sweep(): Promise<void> {
  const [save, text] = [await mount(ourStore({ root })), textOf('mixed', 64 * KB)]
  const whileSaving = async (work: () => Promise<unknown>): Promise<[ms: number, saveMs: number]> => {
    const saves: number[] = []
    let running = true
    const done = timed(work).finally(() => (running = false))
    do {
      saves.push(await timed(() => save(text)))
      await sleep(5)
    } while (running)
    return [await done, median(saves)]
  }
  const sweeping = (work: (cutoffMs: number) => Promise<void>): ReturnType<typeof whileSaving> => {
    fill()
    return whileSaving(() => work(Date.now() - 86_400_000))
  }

  const [plainMs] = await sweeping(plainSweep)
  const [ms, saveMs] = await sweeping((cutoffMs) => {
    return sweepSpillRoots({ roots: [{ path: root, pruneWhenEmpty: false }], cutoffMs, warn: console.error })
  })
  if (readdirSync(root).length !== 1)
    throw new Error('the sweep should leave the live session alone, and nothing else')
  const [, idleSaveMs] = await whileSaving(() => sleep(1000))
  fill()
  printTable(
    'Sweeping 100,000 expired files, with saves going on',
    ['Measure', 'Figure'],
    [
      ['Plain JS loop, ms', figure(plainMs)],
      ['Ours, ms', figure(ms)],
      ['Plain JS ÷ ours', times(plainMs / ms)],
      ['Extra memory, MiB', figure(inFreshProcess('sweep', root))],
      ['A 64 KB save meanwhile, ms', figure(saveMs)],
      ['The same with no sweep, ms', figure(idleSaveMs)],
    ],
  )
}

/** Many processes save at once into a full quota, so that each save must make room. Alone: `node bench/crowd.ts`. */

import { fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { saveText, SpillQuota } from 'dsh-spill-native/native'
import { median, timed } from './measure.ts'
import { plantSpills } from './plant.ts'
import { figure, printTable, times } from './report.ts'

const CONTENT = 'a line of output\n'.repeat(200)
const [FEW, MANY, SAVES_EACH, ROUNDS] = [4, 32, 20, 3]
/** A save waits for the count of the first, and leaves that of the second to the background. */
const ROOT_SPILLS = [2000, 10_000]

async function saveWhenTold(root: string, maxTotalBytes: number): Promise<void> {
  const options = { root, sessionId: `${process.pid}`, suggestedName: 'bash.txt', content: CONTENT }
  const [quota, durations] = [new SpillQuota(maxTotalBytes), new Array<number>()]
  process.send?.('ready')
  await once(process, 'message')
  while (durations.length < SAVES_EACH) durations.push(await timed(() => saveText({ ...options, quota })))
  process.send?.(Math.max(...durations))
  // To exit now would take the cores from those that are still saving.
  await once(process, 'disconnect')
}

async function slowestSave(processes: number, spills: number): Promise<number> {
  const root = mkdtempSync(join(tmpdir(), 'dsh-bench-'))
  plantSpills(root, spills, CONTENT)
  const args = ['--saver', root, `${spills * CONTENT.length}`]
  const savers = Array.from({ length: processes }, () => fork(import.meta.filename, args))
  const exits = Promise.all(savers.map((saver) => once(saver, 'exit')))
  const answers = (): Promise<number[][]> =>
    Promise.race([
      Promise.all(savers.map((saver) => once(saver, 'message'))),
      Promise.race(savers.map((saver) => once(saver, 'exit'))).then(() =>
        Promise.reject(new Error('a saver failed')),
      ),
    ])
  try {
    await answers()
    for (const saver of savers) saver.send('go')
    return Math.max(...(await answers()).map(([slowest = NaN]) => slowest))
  } finally {
    for (const saver of savers) saver.kill()
    await exits
    rmSync(root, { recursive: true })
  }
}

export async function crowd(rounds = ROUNDS): Promise<void> {
  const rows = []
  for (const spills of ROOT_SPILLS) {
    const [few, many] = [new Array<number>(), new Array<number>()]
    while (many.length < rounds) {
      few.push(await slowestSave(FEW, spills))
      many.push(await slowestSave(MANY, spills))
    }
    rows.push([
      spills.toLocaleString('en'),
      figure(median(few)),
      figure(median(many)),
      times(median(many) / median(few)),
    ])
  }
  printTable(
    `The slowest save into a full quota, where each process makes ${SAVES_EACH}`,
    ['Spills in the root', `${FEW} processes, ms`, `${MANY} processes, ms`, `${MANY} ÷ ${FEW}`],
    rows,
  )
}

const [first, root = '', maxTotalBytes] = process.argv.slice(2)
if (first === '--saver') await saveWhenTold(root, Number(maxTotalBytes))
else if (process.argv[1] === import.meta.filename) await crowd(Number(first ?? ROUNDS))

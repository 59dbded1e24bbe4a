/** The contenders. Each saves one text. */

import { randomBytes } from 'node:crypto'
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFile, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { Context } from '@deepseek-ai/cordis'
import type { SaveTextSpill } from '@deepseek-ai/dsh-spill'
import StockStore from '@deepseek-ai/dsh-spill-local'
import OurStore, { sessionDir, type Config } from 'dsh-spill-native'
import { SESSION_ID, type Mount } from '../support/registry.ts'
import { timed, type Sampler } from './measure.ts'
import { MB } from './texts.ts'

export type Save = (content: string) => Promise<unknown>

export const ROOT = mkdtempSync(join(tmpdir(), 'dsh-bench-'))
export const SESSION_DIR = sessionDir(ROOT, SESSION_ID)
mkdirSync(SESSION_DIR, { mode: 0o700 })
process.on('exit', () => rmSync(ROOT, { recursive: true }))

export const STOCK: Mount = [StockStore, { root: ROOT }]

/** At its defaults, but for the sweep, which would go through the temp roots of whoever runs this. */
export function ourStore(config: Config = {}): Mount {
  return [OurStore, { root: ROOT, cleanupPeriodDays: 0, ...config }]
}

export async function mount([plugin, config]: Mount): Promise<Save> {
  const ctx = new Context()
  await ctx.plugin(plugin, config)
  const request = { owner: { sessionId: SESSION_ID }, source: {}, suggestedName: 'bash.txt' } as SaveTextSpill
  return (content) => ctx.spillStore.saveText({ ...request, content })
}

export const [stock, ours] = [await mount(STOCK), await mount(ourStore())]

function freshPath(): string {
  return join(SESSION_DIR, `${randomBytes(6).toString('hex')}-bash.txt`)
}

/** As large as the largest text that it is given. */
const warm = Buffer.allocUnsafeSlow(16 * MB)
const write = promisify(writeFile)

/** Plain JavaScript at its best: one encoding into a reused buffer, one write, and no directory checks. */
export const tunedJs: Save = (content) =>
  write(freshPath(), warm.subarray(0, warm.write(content)), { flag: 'wx', mode: 0o600 })

/**
 * Takes a sample, then removes what it saved, so that no sample pays for flushing another's pages. Nor does one pay
 * for what another left to do behind its call.
 */
export async function thenClear(sample: Promise<number>): Promise<number> {
  const value = await sample
  await sleep(1)
  for (const name of readdirSync(SESSION_DIR)) rmSync(join(SESSION_DIR, name))
  return value
}

export function saving(work: (input: number) => unknown): Sampler {
  return (input) => thenClear(timed(() => work(input)))
}

/** The limit: writing bytes that are already encoded. */
export function limitFor(texts: string[]): Sampler {
  const encoded = texts.map((text) => Buffer.from(text))
  return (input) => {
    const path = freshPath()
    return thenClear(timed(() => writeFileSync(path, encoded[input]!)))
  }
}

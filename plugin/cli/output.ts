/** Everything is printed through here, with its control characters escaped. */

import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { isErrno } from '../errors.ts'
import { escaped } from '../terminal.ts'

export interface Report {
  /** For `--json`. */
  data: object
  lines: string[]
  warnings: string[]
  error?: string
  ok: boolean
}

export function print(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${escaped(line)}\n`).join(''))
}

/** A text of the user's. It is verbatim unless it goes to a terminal. */
export async function printText(chunks: AsyncIterable<string | Uint8Array> | string[]): Promise<void> {
  const { stdout } = process
  const lines = async function* (): AsyncIterable<string> {
    for await (const line of createInterface(Readable.from(chunks)))
      yield `${line.split('\t').map(escaped).join('\t')}\n`
  }
  await pipeline(stdout.isTTY ? lines() : chunks, stdout, { end: false }).catch((error: unknown) => {
    if (!isErrno(error, 'EPIPE')) throw error
  })
}

export function printJson(data: object): void {
  print(JSON.stringify(data, null, 2).split('\n'))
}

export function printError(message: string): void {
  process.stderr.write(`dsh-spill-native: ${escaped(message)}\n`)
}

/** Shows `status` on stderr for as long as `work` takes, if that is over `quietMs`. */
export async function withProgress<T>(work: Promise<T>, status: () => string, quietMs = 0): Promise<T> {
  const [{ stderr }, started] = [process, performance.now()]
  const erase = stderr.isTTY ? '\r\x1b[K' : ''
  let isShown = false
  const show = (): void => {
    isShown = performance.now() - started >= quietMs
    if (isShown) stderr.write(erase ? erase + status() : `${status()}\n`)
  }
  const timer = setInterval(show, erase ? 200 : 1000)
  try {
    return await work
  } finally {
    clearInterval(timer)
    if (isShown) stderr.write(erase)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0)
}

const AGE_UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 }

export function age(modifiedMs: number | undefined): string {
  if (modifiedMs === undefined) return '-'
  const elapsed = Date.now() - modifiedMs
  if (elapsed < -1000) return 'future'
  const [unit, ms] = Object.entries(AGE_UNITS).find(([, ms]) => elapsed >= ms) ?? ['second', 1000]
  return counted(Math.floor(Math.max(0, elapsed) / ms), unit)
}

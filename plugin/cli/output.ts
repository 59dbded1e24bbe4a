/** Everything is printed through here, with its control characters escaped. */

import { escaped } from '../terminal.ts'

export interface Report {
  /** For `--json`. */
  data: object
  lines: string[]
  warnings: string[]
  ok: boolean
}

export function print(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${escaped(line)}\n`).join(''))
}

export function printJson(data: object): void {
  print(JSON.stringify(data, null, 2).split('\n'))
}

export function printError(message: string): void {
  process.stderr.write(`dsh-spill-native: ${escaped(message)}\n`)
}

/** Shows `status` on stderr for as long as `work` takes, if that is long. */
export async function withProgress<T>(work: Promise<T>, status: () => string): Promise<T> {
  const { stderr } = process
  const erase = stderr.isTTY ? '\r\x1b[K' : ''
  const show = (): boolean => stderr.write(erase ? erase + status() : `${status()}\n`)
  const timer = setInterval(show, erase ? 200 : 1000)
  try {
    return await work
  } finally {
    clearInterval(timer)
    stderr.write(erase)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

const AGE_UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 }

export function age(modifiedMs: number | undefined): string {
  if (modifiedMs === undefined) return '-'
  const elapsed = Date.now() - modifiedMs
  if (elapsed < -1000) return 'future'
  const [unit, ms] = Object.entries(AGE_UNITS).find(([, ms]) => elapsed >= ms) ?? ['second', 1000]
  return counted(Math.floor(Math.max(0, elapsed) / ms), unit)
}

/** Right-aligns every column but the last. */
export function table(header: string[], rows: string[][]): string[] {
  const all = [header, ...rows]
  const widths = header
    .slice(0, -1)
    .map((_, at) => all.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0))
  return all.map((row) => row.map((cell, at) => cell.padStart(widths[at] ?? 0)).join('  '))
}

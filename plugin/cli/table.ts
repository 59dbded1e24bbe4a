/** Tables that fit the terminal. Every column but the last is right-aligned, and the last gives way. */

import truncate from 'cli-truncate'
import { escaped } from '../terminal.ts'

const TERMINAL_WIDTH = process.stdout.columns || Number(process.env.COLUMNS) || undefined
const WIDTH_IN_A_PIPE = 120
const MAX_CELL_WIDTH = 20

/** A path loses its start, and only on a terminal: a program that reads it needs all of it. */
export function withPath(before: string, path: string): string {
  return TERMINAL_WIDTH ? fitted(before, path, TERMINAL_WIDTH, 'start') : before + path
}

export function pathTable(header: string[], rows: string[][]): string[] {
  return table([header, ...rows], withPath)
}

export function textTable(header: string[], rows: string[][]): string[] {
  return table([header, ...rows], (before, text) =>
    fitted(before, text, TERMINAL_WIDTH ?? WIDTH_IN_A_PIPE, 'end'),
  )
}

function table(rows: string[][], join: (before: string, last: string) => string): string[] {
  const leading = rows.map((row) => row.slice(0, -1).map((cell) => cut(cell, MAX_CELL_WIDTH, 'end')))
  const widths = leading[0]!.map((_, at) => leading.reduce((most, row) => Math.max(most, row[at]!.length), 0))
  const aligned = leading.map((row) => row.map((cell, at) => `${cell.padStart(widths[at]!)}  `).join(''))
  return rows.map((row, at) => join(aligned[at]!, row.at(-1)!))
}

function fitted(before: string, last: string, width: number, position: 'start' | 'end'): string {
  return cut(before + cut(last, Math.max(1, width - before.length), position), width, 'end')
}

function cut(text: string, width: number, position: 'start' | 'end'): string {
  return truncate(escaped(text), width, { position })
}

/** What is left, found by taking away one layer at a time. */

import { TextRetainer as Stock } from '@deepseek-ai/dsh-output-retention'
import { saveTextFile, TextRetainer } from 'dsh-spill-native'
import { list } from 'dsh-spill-native/native'
import { SESSION_ID } from '../support/registry.ts'
import { interleave, timed } from './measure.ts'
import { figure, printTable, times } from './report.ts'
import { retain, WINDOW } from './retainers.ts'
import { ours, ROOT, saving, stock } from './stores.ts'
import { KB, LOGS, MB, textOf } from './texts.ts'

export async function profile(): Promise<void> {
  await smallSave()
  await largeRetain()
}

async function smallSave(): Promise<void> {
  const text = textOf('ASCII', 64 * KB)
  const direct = (content: string): Promise<unknown> =>
    saveTextFile({ root: ROOT, sessionId: SESSION_ID, suggestedName: 'bash.txt', content })
  const ms = await interleave(1001, {
    Stock: saving(() => stock(text)),
    'Ours, through ctx.spillStore': saving(() => ours(text)),
    "Without cordis's proxy": saving(() => direct(text)),
    'And without the text': saving(() => direct('')),
    'And without the file: one thread hop': saving(() => list({ roots: [] })),
  })
  printTable(
    'A 64 KB ASCII save, layer by layer',
    ['Layers', 'µs'],
    Object.entries(ms).map(([name, each]) => [name, figure(each * 1000)]),
  )
}

async function largeRetain(): Promise<void> {
  const [rows, warm] = [[] as string[][], Buffer.alloc(64 * KB)]
  for (const kind of LOGS) {
    const text = textOf(kind, 16 * MB)
    const copyOut = (): void => {
      for (let at = 0; at < text.length; at += 32 * KB)
        warm.write(text.slice(at, at + 32 * KB), kind === 'ASCII' ? 'latin1' : 'utf16le')
    }
    const ms = await interleave(31, {
      stock: () => timed(() => retain(Stock, WINDOW, [text])),
      ours: () => timed(() => retain(TextRetainer, WINDOW, [text])),
      copy: () => timed(copyOut),
    })
    rows.push([kind, figure(ms.ours), figure(ms.copy), times(ms.stock / ms.copy)])
  }
  printTable(
    'Retaining 16 MB, against only copying it out of V8',
    ['Text', 'Ours, ms', 'Copy, ms', 'Stock ÷ copy'],
    rows,
  )
}

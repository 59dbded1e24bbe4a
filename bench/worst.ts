/** The texts that cost the digest most for each byte, beside logs of the same size. */

import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Corpus } from './corpus.ts'
import { inFreshProcess } from './footprint.ts'
import { interleave, longestStall, timed } from './measure.ts'
import { figure, printTable, times } from './report.ts'
import { calling } from './routes.ts'
import { ROOT, thenClear } from './stores.ts'
import { MB } from './texts.ts'

const BYTES = 20 * MB

const word = (n: number): string => [...n.toString(8)].map((digit) => 'bdfkmqvz'[Number(digit)]).join('')

function filled(piece: (n: number) => string): string {
  const pieces = []
  for (let bytes = 0; bytes < BYTES; bytes += pieces.at(-1)!.length) pieces.push(piece(pieces.length))
  return pieces.join('')
}

const TEXTS: Record<string, () => string> = {
  'Blank lines': () => '\n'.repeat(BYTES),
  '`seq`': () => filled((n) => `${n}\n`),
  'Short lines, all different': () => filled((n) => `${word(n)}\n`),
  'Short failures, all different': () => filled((n) => `error: ${word(n)}\n`),
  'Unterminated `ESC [`': () => '\x1b['.repeat(BYTES / 2),
  'Unterminated `ESC ]`': () => '\x1b]'.repeat(BYTES / 2),
  'Deep JSON': () => `[${filled(() => `${'['.repeat(30)}1${']'.repeat(30)},`)}1]`,
  'Logs in JSON strings': () => `["${filled((n) => `FAILED ${word(n)}\\n${n % 100_000 ? '' : '","'}`)}"]`,
}

export async function worst(corpus: Corpus): Promise<void> {
  const [usual, file, rows] = [corpus.joined(BYTES), join(ROOT, 'worst.txt'), [] as string[][]]
  const calls = { digest: await calling('digest'), roomy: await calling('roomy') }
  for (const [name, make] of Object.entries(TEXTS)) {
    writeFileSync(file, make())
    const text = Buffer.from(make()).toString()
    const measured = await interleave(3, {
      usual: () => thenClear(timed(() => calls.digest(usual))),
      ms: () => thenClear(timed(() => calls.digest(text))),
      digest: () => thenClear(longestStall(() => calls.digest(text))),
      roomy: () => thenClear(longestStall(() => calls.roomy(text))),
    })
    const costs = (['digest', 'roomy'] as const).map(
      (route) => `${figure(measured[route])} / ${figure(inFreshProcess('call', route, file))}`,
    )
    rows.push([name, times(measured.ms / measured.usual), ...costs])
  }
  printTable(
    `The worst cases, of 20 MB, against ${corpus.name}`,
    ['Text', "Time ÷ the logs'", 'Stall, ms / memory, MiB', 'The same, in a room of 1 MiB'],
    rows,
  )
}

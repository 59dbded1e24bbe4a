/** How much of what explains a failure the model sees, through the real registry and with the notice. */

import { stripVTControlCharacters } from 'node:util'
import * as stockPolicy from '@deepseek-ai/dsh-spill-policy'
import * as ourPolicy from 'dsh-spill-native/policy'
import { mountRegistry, textOf, type Mount } from '../support/registry.ts'
import { heldOut, type Log } from './logs.ts'
import { printTable } from './report.ts'
import { ourStore, STOCK, thenClear } from './stores.ts'

const BUDGETS = [50_000, 16_000, 8000]

const CONTENDERS: Record<string, (maxInlineBytes: number) => Mount[]> = {
  Stock: (maxInlineBytes) => [STOCK, [stockPolicy, { maxInlineBytes }]],
  '`ends`': (maxInlineBytes) => [ourStore(), [ourPolicy, { maxInlineBytes }]],
  '`digest`': (maxInlineBytes) => [ourStore(), [ourPolicy, { maxInlineBytes, preview: 'digest' }]],
}

export async function score(logs: Log[]): Promise<void> {
  const unseen = heldOut(logs)
  const parts = { 'Held out': unseen, 'Tuned on': logs.filter((log) => !unseen.includes(log)) }
  const rows = []
  for (const [name, part] of Object.entries(parts)) {
    for (const budget of BUDGETS) {
      const results = []
      for (const mounts of Object.values(CONTENDERS)) results.push(await meanOver(part, mounts(budget)))
      const bytes = results.at(-1)?.bytes ?? NaN
      rows.push([
        `${name} (${part.length} logs)`,
        `${budget}`,
        ...results.map((each) => each.score.toFixed(3)),
        bytes.toFixed(0),
      ])
    }
  }
  printTable(
    'Share of the evidence that is shown',
    ['Projects', 'Budget, B', ...Object.keys(CONTENDERS), 'Mean digest, B'],
    rows,
  )
}

async function meanOver(logs: Log[], mounts: Mount[]): Promise<{ score: number; bytes: number }> {
  const registry = await mountRegistry(mounts)
  const mean = { score: 0, bytes: 0 }
  for (const [at, { text, evidence }] of logs.entries()) {
    registry.define(`tool${at}`, text)
    const shown = textOf((await registry.call(`tool${at}`)).content)
    const plain = plainForm(shown)
    mean.score += evidence.filter((line) => plain.includes(line)).length / evidence.length / logs.length
    mean.bytes += Buffer.byteLength(shown) / logs.length
  }
  await thenClear(Promise.resolve(0))
  return mean
}

export function plainForm(text: string): string {
  const lines = stripVTControlCharacters(text).split(/[\r\n]/)
  return lines
    .map((line) =>
      line
        .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z ?/, '')
        .replace(/\s+/g, ' ')
        .trim(),
    )
    .join('\n')
}

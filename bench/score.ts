/** How much of what explains a failure the model sees, through the real registry and with the notice. */

import { stripVTControlCharacters } from 'node:util'
import * as stockPolicy from '@deepseek-ai/dsh-spill-policy'
import * as ourPolicy from 'dsh-spill-native/policy'
import { mountRegistry, textOf, type Mount, type Registry } from '../support/registry.ts'
import type { Log } from './logs.ts'
import { printTable } from './report.ts'
import { registryOf } from './routes.ts'
import { ourStore, STOCK, thenClear } from './stores.ts'

const BUDGETS = [50_000, 16_000, 8000]

const CONTENDERS: Record<string, (maxInlineBytes: number) => Mount[]> = {
  Stock: (maxInlineBytes) => [STOCK, [stockPolicy, { maxInlineBytes }]],
  '`ends`': (maxInlineBytes) => [ourStore(), [ourPolicy, { maxInlineBytes }]],
  '`digest`': (maxInlineBytes) => [ourStore(), [ourPolicy, { maxInlineBytes, preview: 'digest' }]],
}

export async function score(logs: Log[]): Promise<void> {
  const rows = []
  for (const budget of BUDGETS) {
    const results = []
    for (const mounts of Object.values(CONTENDERS))
      results.push(await meanOver(logs, await mountRegistry(mounts(budget))))
    rows.push([
      `${budget}`,
      ...results.map((each) => each.score.toFixed(3)),
      results.at(-1)!.bytes.toFixed(0),
    ])
  }
  const title = `Share of the evidence that is shown, on ${logs.length} logs`
  printTable(title, ['Budget, B', ...Object.keys(CONTENDERS), 'Mean digest, B'], rows)
  for (const route of ['stock', 'digest'] as const) {
    const { score, bytes, pruned } = await meanOver(logs, await registryOf(route))
    console.log(
      `\nAt the defaults, ${route}: ${score.toFixed(3)} in ${bytes.toFixed(0)} B, and ${pruned.toFixed(3)} once pruned.`,
    )
  }
}

async function meanOver(
  logs: Log[],
  registry: Registry,
): Promise<{ score: number; bytes: number; pruned: number }> {
  const mean = { score: 0, bytes: 0, pruned: 0 }
  for (const [at, { text, evidence }] of logs.entries()) {
    registry.define(`tool${at}`, text)
    const shown = textOf((await registry.call(`tool${at}`)).content)
    const shareIn = (plain: string): number =>
      evidence.filter((line) => plain.includes(line)).length / evidence.length
    mean.score += shareIn(plainForm(shown)) / logs.length
    mean.pruned += shareIn(plainForm(prunedForm(shown))) / logs.length
    mean.bytes += Buffer.byteLength(shown) / logs.length
  }
  await thenClear(Promise.resolve(0))
  return mean
}

/** What the harness leaves of a result when the context is full. */
function prunedForm(text: string): string {
  const characters = [...text]
  return characters.length > 8192
    ? [...characters.slice(0, 4096), '\n', ...characters.slice(-1024)].join('')
    : text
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

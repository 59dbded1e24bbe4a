/** This build beside an earlier one, since ratios to stock differ between processors. */

import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import * as stockPolicy from '@deepseek-ai/dsh-spill-policy'
import { mountRegistry, type Mount } from '../support/registry.ts'
import type { Corpus } from './corpus.ts'
import { interleave } from './measure.ts'
import { printTable, times } from './report.ts'
import { calling, callingIn, CAP } from './routes.ts'
import { mount, ours, ourStore, saving, type Save } from './stores.ts'
import { MB } from './texts.ts'

/** `dir` is a built checkout whose `node_modules` is a link to ours, so that both have one cordis. */
export async function besideRelease(corpus: Corpus, dir: string): Promise<void> {
  const load = (path: string) => import(pathToFileURL(join(resolve(dir), 'dist', path)).href)
  const [store, policy]: [Mount, Mount[0]] = [
    [(await load('index.js')).default, ourStore()[1]],
    await load('policy/index.js'),
  ]
  const route = async (...mounts: Mount[]): Promise<Save> =>
    callingIn(await mountRegistry([store, ...mounts]))
  const cases: Record<string, [Save, Save]> = {
    'A tool call, with the digest': [
      await calling('digest'),
      await route([policy, { ...CAP, preview: 'digest', maxPreviewBytes: 16_000 }], [stockPolicy, CAP]),
    ],
    'A tool call, with `ends`': [await calling('ends'), await route([policy, CAP])],
    '`saveText`': [ours, await mount(store)],
  }
  const rows = []
  for (const [name, [now, earlier]] of Object.entries(cases)) {
    const ratio = async (texts: string[], rounds: number): Promise<string> => {
      const samplers = { now: saving((at) => now(texts[at]!)), earlier: saving((at) => earlier(texts[at]!)) }
      const ms = await interleave(rounds, samplers, texts.length)
      return times(ms.now / ms.earlier)
    }
    rows.push([name, await ratio(corpus.usual(), 5), await ratio([corpus.joined(16 * MB)], 61)])
  }
  printTable(`Our time divided by that of ${dir}`, ['Case', '50 to 200 KB', '16 MB'], rows)
}

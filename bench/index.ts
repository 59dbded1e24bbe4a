/** `npm run bench -- [--logs FILE] [--chart FILE] [section...]` */

import { writeFileSync } from 'node:fs'
import { availableParallelism, cpus, release } from 'node:os'
import { parseArgs } from 'node:util'
import { chart } from './chart.ts'
import { Corpus } from './corpus.ts'
import { imports, stalls } from './footprint.ts'
import { headline } from './headline.ts'
import { large } from './large.ts'
import { readLogs } from './logs.ts'
import { profile } from './profile.ts'
import { retainers } from './retainers.ts'
import { otherSaves, saves, toolCalls } from './saves.ts'
import { score } from './score.ts'
import { sweep } from './sweep.ts'

const { values, positionals } = parseArgs({
  options: { logs: { type: 'string' }, chart: { type: 'string' } },
  allowPositionals: true,
})
const logs = values.logs === undefined ? undefined : readLogs(values.logs)

const sections: Record<string, () => Promise<void>> = {
  score: async () => (logs ? score(logs) : console.log('\nThe score needs labelled logs: --logs FILE')),
  async logs() {
    const corpus = new Corpus(logs)
    const bars = await headline(corpus)
    if (values.chart)
      writeFileSync(values.chart, chart(bars, `${corpus.name}, Node ${parseInt(process.versions.node)}`))
  },
  large: () => large(new Corpus(logs)),
  saves,
  calls: toolCalls,
  stalls,
  retainers,
  others: otherSaves,
  imports,
  sweep,
  profile: () => profile(new Corpus(logs)),
}

const chosen = (positionals.length > 0 ? positionals : Object.keys(sections)).map((name) => {
  const section = sections[name]
  if (!section) throw new Error(`no section "${name}"; there are ${Object.keys(sections).join(', ')}`)
  return section
})
console.log(
  `Node ${process.version}, ${process.platform} ${release()}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
)
for (const section of chosen) await section()

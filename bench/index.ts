/** `npm run bench -- [--logs FILE] [--outputs FILE] [--mixed FILE] [--release DIR] [--chart FILE] [section...]` */

import { writeFileSync } from 'node:fs'
import { availableParallelism, cpus, release } from 'node:os'
import { parseArgs } from 'node:util'
import { agents } from './agents.ts'
import { chart } from './chart.ts'
import { Corpus } from './corpus.ts'
import { crowd } from './crowd.ts'
import { imports, stalls } from './footprint.ts'
import { headline } from './headline.ts'
import { large } from './large.ts'
import { readRecords, type Log } from './logs.ts'
import { mixed, type MixedOutput } from './mixed.ts'
import { everyday, type Output } from './outputs.ts'
import { profile } from './profile.ts'
import { besideRelease } from './release.ts'
import { retainers } from './retainers.ts'
import { otherSaves, saves, toolCalls } from './saves.ts'
import { score } from './score.ts'
import { start } from './start.ts'
import { sweep } from './sweep.ts'
import { worst } from './worst.ts'

const { values, positionals } = parseArgs({
  options: {
    logs: { type: 'string' },
    outputs: { type: 'string' },
    mixed: { type: 'string' },
    release: { type: 'string' },
    chart: { type: 'string' },
  },
  allowPositionals: true,
})
const logs = values.logs === undefined ? undefined : readRecords<Log>(values.logs)

const sections: Record<string, () => Promise<void>> = {
  score: async () => (logs ? score(logs) : console.log('\nThe score needs labelled logs: --logs FILE')),
  outputs: async () =>
    values.outputs
      ? everyday(readRecords<Output>(values.outputs))
      : console.log('\nEveryday outputs need --outputs FILE'),
  mixed: async () =>
    values.mixed
      ? mixed(readRecords<MixedOutput>(values.mixed))
      : console.log('\nMixed outputs need --mixed FILE'),
  async logs() {
    const corpus = new Corpus(logs)
    const bars = await headline(corpus)
    if (values.chart)
      writeFileSync(values.chart, chart(bars, `${corpus.name}, Node ${parseInt(process.versions.node)}`))
  },
  large: () => large(new Corpus(logs)),
  worst: () => worst(new Corpus(logs)),
  release: async () =>
    values.release
      ? besideRelease(new Corpus(logs), values.release)
      : console.log('\nAn earlier build needs --release DIR'),
  saves,
  calls: toolCalls,
  stalls,
  retainers,
  others: otherSaves,
  imports,
  sweep,
  start,
  crowd,
  agents,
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

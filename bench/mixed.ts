/** Compound commands and further tools: what the model sees, beside the plain ends in the same room. */

import { previewText } from 'dsh-spill-native/standalone'
import { printTable } from './report.ts'
import { plainForm } from './score.ts'

export interface MixedOutput {
  name: string
  command: string
  exitCode: number
  text: string
  mustShow: string[]
  /** A preview that has one of these says something false. */
  mustNotSay: string[]
}

const ROOM = 16_000

export async function mixed(outputs: MixedOutput[]): Promise<void> {
  // A command that failed is also scored as it would come through a pipe.
  const cases = outputs.flatMap((output) =>
    output.exitCode ? [output, { ...output, exitCode: 0 }] : [output],
  )
  const ends = cases.map((each) => graded(each, plainEnds(each.text)))
  const digests = []
  for (const each of cases) {
    const { text, command, exitCode } = each
    digests.push(graded(each, await previewText(text, { maxBytes: ROOM, command, exitCode })))
  }
  printTable(
    `Mixed outputs: ${cases.length} cases, in ${ROOM} bytes`,
    ['Preview', 'Score', 'Below the ends', 'False'],
    Object.entries({ 'The plain ends': ends, 'The digest': digests }).map(([name, grades]) => [
      name,
      (grades.reduce((sum, { score }) => sum + score, 0) / grades.length).toFixed(2),
      String(grades.filter(({ score }, at) => score < ends[at]!.score).length),
      String(grades.filter(({ isFalse }) => isFalse).length),
    ]),
  )
}

function plainEnds(text: string): string {
  const bytes = Buffer.from(text)
  return `${bytes.subarray(0, ROOM / 2)}\n${bytes.subarray(-ROOM / 2)}`
}

function graded({ mustShow, mustNotSay }: MixedOutput, shown: string): { score: number; isFalse: boolean } {
  const plain = plainForm(shown)
  return {
    score: mustShow.filter((part) => plain.includes(part)).length / mustShow.length,
    isFalse: mustNotSay.some((part) => plain.includes(part)),
  }
}

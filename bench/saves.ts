import { geometricMean, interleave } from './measure.ts'
import { figure, printTable, times, VERSUS, versus } from './report.ts'
import { calling } from './routes.ts'
import { limitFor, mount, ours, ourStore, saving, stock, tunedJs, type Save } from './stores.ts'
import { KB, linesOf, LOGS, MB, sizeName, textOf } from './texts.ts'

const roundsFor = (bytes: number): number =>
  bytes < MB ? 2001 : bytes < 4 * MB ? 101 : bytes < 32 * MB ? 21 : 5

export async function saves(): Promise<void> {
  const cases = []
  for (const bytes of [64 * KB, MB, 16 * MB]) {
    for (const kind of LOGS) {
      const text = textOf(kind, bytes)
      const ms = await interleave(roundsFor(bytes), {
        stock: saving(() => stock(text)),
        tuned: saving(() => tunedJs(text)),
        ours: saving(() => ours(text)),
        limit: limitFor([text]),
      })
      cases.push({ name: `${sizeName(bytes)} ${kind}`, bytes, ...ms })
    }
  }
  const header = [
    'Text',
    'Stock, ms',
    'Tuned JS, ms',
    'Ours, ms',
    'Limit, ms',
    'Stock ÷ ours',
    'Ours ÷ limit',
  ]
  const rows = cases.map(({ name, stock, tuned, ours, limit }) => {
    return [name, ...[stock, tuned, ours, limit].map(figure), times(stock / ours), times(ours / limit)]
  })
  printTable('saveText on plain lines', header, rows)

  const gains = cases.map((each) => each.stock / each.ours)
  const large = cases.filter((each) => each.bytes >= MB)
  printTable(
    'saveText, summed up',
    ['Measure', 'Ratio'],
    [
      ['Stock ÷ ours, geometric mean', times(geometricMean(gains))],
      ['Stock ÷ ours, worst case', times(Math.min(...gains))],
      ['Tuned JS ÷ ours, geometric mean', times(geometricMean(cases.map((each) => each.tuned / each.ours)))],
      [
        'Ours ÷ limit from 1 MB up, geometric mean',
        times(geometricMean(large.map((each) => each.ours / each.limit))),
      ],
    ],
  )
}

export async function otherSaves(): Promise<void> {
  const rows: string[][] = []
  const compare = async (
    name: string,
    rounds: number,
    work: (save: Save) => unknown,
    rival = ours,
  ): Promise<void> => {
    rows.push(
      versus(
        name,
        await interleave(rounds, { stock: saving(() => work(stock)), ours: saving(() => work(rival)) }),
      ),
    )
  }
  const singles = [
    ['ASCII', KB],
    ['Latin-1', MB],
    ['emoji', MB],
    ['one-line JSON', 64 * KB],
    ['one-line JSON', 5 * MB],
  ] as const
  for (const [kind, bytes] of singles) {
    const text = textOf(kind, bytes)
    await compare(`${sizeName(bytes)} ${kind}`, roundsFor(bytes), (save) => save(text))
  }
  const json = textOf('one-line JSON', 5 * MB)
  await compare(
    'The same, with no reading copy',
    21,
    (save) => save(json),
    await mount(ourStore({ readingCopy: false })),
  )

  const small = textOf('mixed', 64 * KB)
  await compare('64 saves of 64 KB mixed at once', 21, (save) =>
    Promise.all(Array.from({ length: 64 }, () => save(small))),
  )
  const lines = linesOf('mixed', 100_000)
  await compare('100,000 mixed lines joined with +', 21, (save) =>
    save(lines.reduce((text, line) => text + line)),
  )
  for (const bytes of [6 * MB, 60 * MB, 500 * MB]) {
    const text = textOf('mixed', bytes)
    await compare(`${sizeName(bytes)} mixed`, roundsFor(bytes), (save) => save(text))
  }
  printTable('Other saves', VERSUS, rows)
}

export async function toolCalls(): Promise<void> {
  const [byStock, byEnds, byDigest] = [await calling('stock'), await calling('ends'), await calling('digest')]
  const rows = []
  for (const kind of [...LOGS, 'one-line JSON'] as const) {
    const text = textOf(kind, 16 * MB)
    const ms = await interleave(15, {
      stock: saving(() => byStock(text)),
      ours: saving(() => byEnds(text)),
      digest: saving(() => byDigest(text)),
    })
    rows.push([...versus(`16 MB ${kind}`, ms), times(ms.stock / ms.digest)])
  }
  printTable('A tool call on plain lines, with `ends`', [...VERSUS, 'With the digest'], rows)
}

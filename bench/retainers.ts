import { TextRetainer as Stock } from '@deepseek-ai/dsh-output-retention'
import { TextRetainer as Ours } from 'dsh-spill-native/retention'
import { interleave, timed } from './measure.ts'
import { printTable, VERSUS, versus } from './report.ts'
import { KB, linesOf, LOGS, MB, sizeName, textOf } from './texts.ts'

type Retainer = typeof Stock | typeof Ours

export const WINDOW = { kind: 'headTail', headBytes: 25_000, tailBytes: 25_000 } as const
const GREP_LINE = { kind: 'head', maxBytes: 2000 } as const
const GREP_MATCHES = 37_600

export function retain(
  Retainer: Retainer,
  strategy: typeof WINDOW | typeof GREP_LINE,
  chunks: string[],
): string {
  const retainer = new Retainer(strategy)
  for (const chunk of chunks) retainer.push(chunk)
  return retainer.finish().text
}

export async function retainers(): Promise<void> {
  const rows: string[][] = []
  const compare = async (
    name: string,
    rounds: number,
    work: (Retainer: Retainer) => unknown,
  ): Promise<void> => {
    rows.push(
      versus(
        name,
        await interleave(rounds, {
          stock: () => timed(() => work(Stock)),
          ours: () => timed(() => work(Ours)),
        }),
      ),
    )
  }
  const perLine = (lines: string[]) => (Retainer: Retainer) =>
    lines.map((line) => retain(Retainer, GREP_LINE, [line]))

  for (const bytes of [16 * MB, 64 * KB]) {
    for (const kind of LOGS) {
      const text = textOf(kind, bytes)
      await compare(`${sizeName(bytes)} ${kind} into 50 KB`, bytes > MB ? 31 : 401, (Retainer) =>
        retain(Retainer, WINDOW, [text]),
      )
    }
  }
  for (const kind of LOGS)
    await compare(`37,600 short ${kind} lines`, 11, perLine(linesOf(kind, GREP_MATCHES)))
  for (const bytes of [KB, 3 * KB]) {
    const lines = Array<string>(GREP_MATCHES).fill(textOf('one-line JSON', bytes))
    await compare(`37,600 ASCII lines of ${sizeName(bytes)}`, 11, perLine(lines))
  }
  const tiny = Array.from({ length: 1_000_000 }, (_, n) => `${n % 1000},`)
  await compare('A million tiny pushes into 50 KB', 3, (Retainer) => retain(Retainer, WINDOW, tiny))
  printTable('TextRetainer', VERSUS, rows)
}

/** Markdown, so that a run can be pasted into the docs. */

export function printTable(title: string, header: string[], rows: string[][]): void {
  const lines = [header, header.map((_, column) => (column ? '---:' : '---')), ...rows]
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`)
}

export function figure(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toPrecision(value >= 1 ? 3 : 2)
}

export function times(ratio: number): string {
  return `${ratio.toFixed(ratio >= 10 ? 0 : ratio >= 3 ? 1 : 2)}×`
}

export const VERSUS = ['Case', 'Stock, ms', 'Ours, ms', 'Stock ÷ ours']

/** A row under {@link VERSUS}. */
export function versus(name: string, { stock, ours }: { stock: number; ours: number }): string[] {
  return [name, figure(stock), figure(ours), times(stock / ours)]
}

/** Draws each case's speed as a multiple of stock's. */

import { times } from './report.ts'

export interface Bar {
  name: string
  stock: number
  tuned: number
  ours: number
  limit: number
}

const SERIES = [
  { key: 'stock', label: 'stock', colour: '#8c959f' },
  { key: 'tuned', label: 'tuned JavaScript', colour: '#d4a72c' },
  { key: 'ours', label: 'dsh-spill-native', colour: '#0969da' },
  { key: 'limit', label: 'limit: writing ready bytes', colour: '#d0d7de' },
] as const

const [WIDTH, LEFT, TOP, BAR, GROUP] = [760, 130, 70, 11, 56]

export function chart(cases: Bar[], caption: string): string {
  const scale =
    (WIDTH - LEFT - 60) /
    Math.max(...cases.flatMap((each) => SERIES.map(({ key }) => each.stock / each[key])))
  const rect = (x: number, y: number, width: number, colour: string): string =>
    `<rect x="${x}" y="${y}" width="${width.toFixed(0)}" height="${BAR - 1}" fill="${colour}"/>`
  const text = (x: number, y: number, words: string, style = ''): string =>
    `<text x="${x.toFixed(0)}" y="${y}" ${style}>${words}</text>`

  const legend = SERIES.map(({ label, colour }, at) => {
    return rect(LEFT + at * 145, 42, BAR, colour) + text(LEFT + at * 145 + 16, 51, label)
  })
  const groups = cases.flatMap((each, row) => [
    text(LEFT - 10, TOP + row * GROUP + 26, each.name, 'text-anchor="end"'),
    ...SERIES.map(({ key, colour }, at) => {
      const [speed, y] = [each.stock / each[key], TOP + row * GROUP + at * BAR]
      const label =
        key === 'ours' ? text(LEFT + speed * scale + 5, y + BAR - 2, times(speed), 'font-weight="bold"') : ''
      return rect(LEFT, y, speed * scale, colour) + label
    }),
  ])
  const height = TOP + cases.length * GROUP
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(LEFT, 26, `saveText speed against stock, ${caption}`, 'font-size="15" font-weight="bold"'),
    ...legend,
    ...groups,
    '</svg>\n',
  ].join('\n')
}

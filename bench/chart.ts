/** Draws each case's speed as a multiple of stock's. */

import { times } from './report.ts'

export interface Bar {
  name: string
  usual: number
  large: number
}

const SERIES = [
  { key: 'usual', label: '50 to 200 KB', colour: '#80ccff' },
  { key: 'large', label: '16 MB', colour: '#0969da' },
] as const

const [WIDTH, LEFT, TOP, BAR, GROUP] = [760, 290, 70, 14, 40]

export function chart(cases: Bar[], caption: string): string {
  const scale = (WIDTH - LEFT - 60) / Math.max(...cases.flatMap((each) => SERIES.map(({ key }) => each[key])))
  const rect = (x: number, y: number, width: number, colour: string): string =>
    `<rect x="${x}" y="${y}" width="${width.toFixed(0)}" height="${BAR - 1}" fill="${colour}"/>`
  const text = (x: number, y: number, words: string, style = ''): string =>
    `<text x="${x.toFixed(0)}" y="${y}" ${style}>${words}</text>`

  const legend = SERIES.map(({ label, colour }, at) => {
    return rect(LEFT + at * 145, 42, BAR, colour) + text(LEFT + at * 145 + 16, 51, label)
  })
  const groups = cases.flatMap((each, row) => [
    text(LEFT - 10, TOP + row * GROUP + 17, each.name, 'text-anchor="end"'),
    ...SERIES.map(({ key, colour }, at) => {
      const [speed, y] = [each[key], TOP + row * GROUP + at * BAR]
      return rect(LEFT, y, speed * scale, colour) + text(LEFT + speed * scale + 5, y + BAR - 3, times(speed))
    }),
  ])
  const height = TOP + cases.length * GROUP
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(LEFT, 26, `Speed as a multiple of stock's: ${caption}`, 'font-size="15" font-weight="bold"'),
    ...legend,
    ...groups,
    '</svg>\n',
  ].join('\n')
}

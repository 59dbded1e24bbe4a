/** What `run` costs where it has nothing to do. Alone: `node --expose-gc bench/start.ts`. */

import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { interleave, timed, type Sampler } from './measure.ts'
import { plantSpills } from './plant.ts'
import { figure, printTable, times } from './report.ts'

const BIN = join(import.meta.dirname, '..', 'dist', 'cli', 'main.js')
const ROUNDS = 40

export async function start(): Promise<void> {
  const homes = mkdtempSync(join(tmpdir(), 'dsh-bench-'))
  plantSpills(join(homes, 'full', 'spill'), 50_000, '')
  const node = (home: string, ...args: string[]): Sampler => {
    const env = { ...process.env, DSH_HOME: join(homes, home) }
    return () => timed(() => execFileSync(process.execPath, args, { env }))
  }
  const durations = await interleave(ROUNDS, {
    '`node -e 0`': node('empty', '-e', '0'),
    '`run -- true`': node('empty', BIN, 'run', '--', 'true'),
    '`run -- true`, with 50,000 spills in the root': node('full', BIN, 'run', '--', 'true'),
    '`run -- echo hello`': node('empty', BIN, 'run', '--', 'echo', 'hello'),
  })
  rmSync(homes, { recursive: true })
  printTable(
    'A command with a short output',
    ['Command', 'ms', '÷ `node -e 0`'],
    Object.entries(durations).map(([name, ms]) => [name, figure(ms), times(ms / durations['`node -e 0`'])]),
  )
}

if (process.argv[1] === import.meta.filename) await start()

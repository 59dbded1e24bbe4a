import { mkdirSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { sessionDir } from 'dsh-spill-native'

const SPILLS_A_SESSION = 50

/** Fills `root` with spills of sessions that ended two days ago. */
export function plantSpills(root: string, count: number, content: string): void {
  for (let spill = 0; spill < count; spill++) {
    const dir = sessionDir(root, `ended ${Math.floor(spill / SPILLS_A_SESSION)}`)
    if (spill % SPILLS_A_SESSION === 0) mkdirSync(dir, { recursive: true, mode: 0o700 })
    const path = join(dir, `${String(spill).padStart(12, '0')}-bash.txt`)
    const seconds = Date.now() / 1000 - 2 * 86_400
    writeFileSync(path, content)
    utimesSync(path, seconds, seconds)
  }
}

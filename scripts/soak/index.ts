/** `npm run soak -- [seconds]` runs each soak for that long. */

import { soakQuota } from './quota.ts'
import { soakSaves } from './saves.ts'

const seconds = Number(process.argv[2] ?? 60)
await soakSaves(seconds)
// A root of few files is counted by the saves themselves, and one of many behind them.
await soakQuota(seconds / 2, { largestBytes: 1e6 })
await soakQuota(seconds / 2, { largestBytes: 2e4 })

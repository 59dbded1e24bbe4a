/** The state and work of one mounted store. */

import { SpillQuota, type SavedFile } from '#native'
import { resolveUserPath, tempDir } from '../paths.ts'
import type { ResolvedConfig } from './config.ts'
import { DAY_MS, sweepStore, type WarnFn } from './sweep.ts'
import { writeSpill } from './write.ts'

export class Spills {
  readonly configuredRoot: string | undefined
  private readonly config: ResolvedConfig
  private readonly quota: SpillQuota | undefined
  private readonly inFlight = new Set<Promise<unknown>>()
  private sweepTimer: NodeJS.Timeout | undefined

  constructor(config: ResolvedConfig) {
    this.config = config
    this.configuredRoot = config.root && resolveUserPath(config.root)
    this.quota = config.maxTotalBytes === undefined ? undefined : new SpillQuota(config.maxTotalBytes)
  }

  save(sessionId: string, suggestedName: string, content: string | Uint8Array): Promise<SavedFile> {
    const { fsync, readingCopy } = this.config
    const [path, defaultRoot] = [this.configuredRoot ?? tempDir(), this.configuredRoot === undefined]
    const options = { path, defaultRoot, sessionId, suggestedName, fsync, readingCopy }
    return this.track(writeSpill(content, options, this.quota))
  }

  /** Sweeps now and once a day. A configured root is left out unless `rootExpires`. */
  startSweeping(rootExpires: boolean, warn: WarnFn): void {
    const days = this.config.cleanupPeriodDays
    if (days === 0) return
    const sweep = (): void => void this.track(sweepStore(days, this.configuredRoot, rootExpires, warn))
    sweep()
    this.sweepTimer = setInterval(sweep, DAY_MS).unref()
  }

  /** Stops sweeping, and waits for the work in flight. */
  async close(): Promise<void> {
    clearInterval(this.sweepTimer)
    while (this.inFlight.size > 0) await Promise.allSettled(this.inFlight)
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.inFlight.add(work)
    return work.finally(() => this.inFlight.delete(work))
  }
}

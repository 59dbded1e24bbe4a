/** The state and work of one mounted store. */

import { SpillQuota, type SavedFile } from '#native'
import { tempDir } from '../paths.ts'
import type { StoreSettings } from './config.ts'
import { DAY_MS, sweepStore, type WarnFn } from './sweep.ts'
import { writeSpill } from './write.ts'

export class Spills {
  readonly settings: StoreSettings
  private readonly quota: SpillQuota | undefined
  private readonly inFlight = new Set<Promise<unknown>>()
  private sweepTimer: NodeJS.Timeout | undefined

  constructor(settings: StoreSettings) {
    const { maxTotalBytes } = settings.config
    this.settings = settings
    this.quota = maxTotalBytes === undefined ? undefined : new SpillQuota(maxTotalBytes, settings.mayRemove)
  }

  save(sessionId: string, suggestedName: string, content: string | Uint8Array): Promise<SavedFile> {
    const {
      root,
      config: { fsync, readingCopy },
    } = this.settings
    const [path, defaultRoot] = [root ?? tempDir(), root === undefined]
    const options = { path, defaultRoot, sessionId, suggestedName, fsync, readingCopy }
    return this.track(writeSpill(content, options, this.quota))
  }

  /** Sweeps now and once a day. */
  startSweeping(warn: WarnFn): void {
    const { root, tempRootDays, config } = this.settings
    if (tempRootDays === 0) return
    const sweep = (): void =>
      void this.track(sweepStore(tempRootDays, root, config.cleanupPeriodDays > 0, warn))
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

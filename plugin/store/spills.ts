/** The state and work of one open store. It needs nothing of the harness. */

import * as native from '#native'
import { tempDir } from '../paths.ts'
import { passStream, type Chunks, type OnFailure } from '../stream.ts'
import type { StoreSettings } from './config.ts'
import { DAY_MS, sweepStore, type WarnFn } from './sweep.ts'

export interface SpillRequest<Content = native.Content> {
  sessionId: string
  suggestedName: string
  content: Content
  /** Gathered in the same pass. */
  preview?: native.PreviewOptions
  record?: string
  signal?: AbortSignal
}

export type Spilled = native.Passed & { path: string }

export class Spills {
  readonly settings: StoreSettings
  private readonly quota: native.SpillQuota | undefined
  private readonly onFailure: OnFailure | undefined
  private readonly inFlight = new Set<Promise<unknown>>()
  private sweepTimer: NodeJS.Timeout | undefined

  constructor(settings: StoreSettings, onFailure?: OnFailure) {
    this.onFailure = onFailure
    const { maxTotalBytes } = settings.config
    this.settings = settings
    this.quota =
      maxTotalBytes === undefined ? undefined : new native.SpillQuota(maxTotalBytes, settings.mayRemove)
  }

  save(request: SpillRequest): Promise<Spilled> {
    return this.track(native.saveText(Object.assign(this.destination(), request)).catch(this.onFailure))
  }

  /** {@link close} does not wait for it, since its source might never end. */
  saveStream({ content, preview, signal, ...names }: SpillRequest<Chunks>): Promise<Spilled> {
    const save = { ...this.destination(), ...names }
    return passStream(content, { save, preview, signal }, this.onFailure) as Promise<Spilled>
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

  private destination(): Omit<native.SaveOptions, 'sessionId' | 'suggestedName'> {
    const { root, config } = this.settings
    const { fsync, readingCopy } = config
    return { root: root ?? tempDir(), defaultRoot: root === undefined, fsync, readingCopy, quota: this.quota }
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.inFlight.add(work)
    return work.finally(() => this.inFlight.delete(work))
  }
}

import type { Context } from '@deepseek-ai/cordis'
import { SpillLocator, SpillStore, type SaveTextSpill, type SpillRef } from '@deepseek-ai/dsh-spill'
import type z from '@deepseek-ai/schemastery'
import { SpillQuota } from '#native'
import { assertObject, assertString, assertText } from '../errors.ts'
import { resolveUserPath, tempDir } from '../paths.ts'
import { Config, resolveConfig, type ResolvedConfig } from './config.ts'
import { privateRoot } from './files.ts'
import { DAY_MS, sweepStore } from './sweep.ts'
import { writeSpill } from './write.ts'

const RETRIEVAL_HINT = 'Use read with offset/limit, or grep this path to search within it.'

/** `ctx.spillStore` on the local filesystem. */
export class LocalSpillStore extends SpillStore {
  static Config: z<Config> = Config

  readonly config: ResolvedConfig
  // No #private members: cordis calls methods on a proxy, which does not have them.
  private readonly configuredRoot: string | undefined
  private readonly quota: SpillQuota | undefined
  private readonly inFlight = new Set<Promise<unknown>>()

  constructor(ctx: Context, config: Config = {}) {
    const resolved = resolveConfig(config)
    super(ctx)
    this.config = resolved
    this.configuredRoot = resolved.root && resolveUserPath(resolved.root)
    this.quota = resolved.maxTotalBytes === undefined ? undefined : new SpillQuota(resolved.maxTotalBytes)
    ctx.effect(() => {
      const timer =
        resolved.cleanupPeriodDays > 0 ? this.sweepDaily(config.cleanupPeriodDays != null) : undefined
      return async () => {
        clearInterval(timer)
        while (this.inFlight.size > 0) await Promise.allSettled(this.inFlight)
      }
    })
  }

  /** The absolute root. Reading it creates the default root, but not a configured one. */
  get root(): string {
    return this.configuredRoot ?? privateRoot()
  }

  async saveText(input: SaveTextSpill): Promise<SpillRef> {
    assertObject(input, 'input')
    const { owner, suggestedName, content } = input
    assertString(owner?.sessionId, 'owner.sessionId')
    assertString(suggestedName, 'suggestedName')
    assertText(content, 'content')

    const { configuredRoot, config } = this
    const options = {
      path: configuredRoot ?? tempDir(),
      defaultRoot: configuredRoot === undefined,
      sessionId: owner.sessionId,
      suggestedName,
      fsync: config.fsync,
      readingCopy: config.readingCopy,
    }
    const { path, bytes, readingCopy } = await this.track(writeSpill(content, options, this.quota))
    return { locator: SpillLocator(path), bytes, retrievalHint: retrievalHint(readingCopy) }
  }

  private sweepDaily(rootExpires: boolean): NodeJS.Timeout {
    const warn = (message: string): void => this.ctx.logger.warn('%s', message)
    const sweep = (): void =>
      void this.track(sweepStore(this.config.cleanupPeriodDays, this.configuredRoot, rootExpires, warn))
    sweep()
    return setInterval(sweep, DAY_MS).unref()
  }

  /** Has disposal wait for `work`. */
  private track<T>(work: Promise<T>): Promise<T> {
    const { inFlight } = this
    inFlight.add(work)
    return work.finally(() => inFlight.delete(work))
  }
}

function retrievalHint(readingCopy: string | undefined): string {
  if (readingCopy === undefined) return RETRIEVAL_HINT
  return `${RETRIEVAL_HINT} To see all of it, use the copy at ${readingCopy} where long lines wrap at ↩ and NUL is ␀.`
}

import type { Context } from '@deepseek-ai/cordis'
import { SpillLocator, SpillStore, type SaveTextSpill, type SpillRef } from '@deepseek-ai/dsh-spill'
import z from '@deepseek-ai/schemastery'
import { assertObject, assertString, assertText } from '../errors.ts'
import { failureReporter, warnOfSettings } from '../warnings.ts'
import { storeSettings, type Config, type ResolvedConfig } from './config.ts'
import { privateRoot } from './files.ts'
import { Spills } from './spills.ts'

const RETRIEVAL_HINT = 'Use read with offset/limit, or grep this path to search within it.'

/** `ctx.spillStore` on the local filesystem. */
export class LocalSpillStore extends SpillStore {
  // No defaults here: the store has to know whether `cleanupPeriodDays` was given. Any value may be quoted.
  static Config = z.object({
    root: z.string(),
    cleanupPeriodDays: z.union([z.natural(), z.string()]),
    maxTotalBytes: z.union([z.natural(), z.string()]),
    fsync: z.union([z.boolean(), z.string()]),
    readingCopy: z.union([z.boolean(), z.string()]),
  }) as z<Config>

  readonly config: ResolvedConfig
  // cordis calls methods on a proxy, which lacks #private members and adds microseconds to each
  // access. So the state is in one plain property.
  private readonly spills: Spills
  private readonly reportFailure = failureReporter()

  constructor(ctx: Context, config: Config = {}) {
    const settings = storeSettings(config)
    super(ctx)
    this.config = settings.config
    warnOfSettings(ctx, settings.warnings)
    const spills = (this.spills = new Spills(settings))
    ctx.effect(() => {
      spills.startSweeping((message) => ctx.logger.warn('%s', message))
      return () => spills.close()
    })
  }

  /** The absolute root. Reading it creates the default root, but not a configured one. */
  get root(): string {
    return this.spills.settings.root ?? privateRoot()
  }

  async saveText(input: SaveTextSpill): Promise<SpillRef> {
    assertObject(input, 'input')
    const { owner, suggestedName, content } = input
    assertString(owner?.sessionId, 'owner.sessionId')
    assertString(suggestedName, 'suggestedName')
    assertText(content, 'content')
    const { path, bytes, readingCopy } = await this.spills
      .save(owner.sessionId, suggestedName, content)
      .catch((error: unknown) => {
        this.reportFailure(error)
        throw error
      })
    return { locator: SpillLocator(path), bytes, retrievalHint: retrievalHint(readingCopy) }
  }
}

function retrievalHint(readingCopy: string | undefined): string {
  if (readingCopy === undefined) return RETRIEVAL_HINT
  return `${RETRIEVAL_HINT} To see all of it, use the copy at ${readingCopy} where long lines wrap at ↩ and NUL is ␀.`
}

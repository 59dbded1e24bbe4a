import type { Context } from '@deepseek-ai/cordis'
import { SpillLocator, SpillStore, type SaveTextSpill, type SpillRef } from '@deepseek-ai/dsh-spill'
import z from '@deepseek-ai/schemastery'
import { assertObject, assertString, assertText } from '../errors.ts'
import { resolveConfig, type Config, type ResolvedConfig } from './config.ts'
import { privateRoot } from './files.ts'
import { Spills } from './spills.ts'

const RETRIEVAL_HINT = 'Use read with offset/limit, or grep this path to search within it.'

/** `ctx.spillStore` on the local filesystem. */
export class LocalSpillStore extends SpillStore {
  // No defaults here: the store has to know whether `cleanupPeriodDays` was given.
  static Config: z<Config> = z.object({
    root: z.string(),
    cleanupPeriodDays: z.natural(),
    maxTotalBytes: z.union([z.natural(), z.string()]),
    fsync: z.boolean(),
    readingCopy: z.boolean(),
  })

  readonly config: ResolvedConfig
  // cordis calls methods on a proxy, which lacks #private members and adds microseconds to each
  // access. So the state is in one plain property.
  private readonly spills: Spills

  constructor(ctx: Context, config: Config = {}) {
    const resolved = resolveConfig(config)
    super(ctx)
    this.config = resolved
    const spills = (this.spills = new Spills(resolved))
    ctx.effect(() => {
      spills.startSweeping(config.cleanupPeriodDays != null, (message) => ctx.logger.warn('%s', message))
      return () => spills.close()
    })
  }

  /** The absolute root. Reading it creates the default root, but not a configured one. */
  get root(): string {
    return this.spills.configuredRoot ?? privateRoot()
  }

  async saveText(input: SaveTextSpill): Promise<SpillRef> {
    assertObject(input, 'input')
    const { owner, suggestedName, content } = input
    assertString(owner?.sessionId, 'owner.sessionId')
    assertString(suggestedName, 'suggestedName')
    assertText(content, 'content')
    const { path, bytes, readingCopy } = await this.spills.save(owner.sessionId, suggestedName, content)
    return { locator: SpillLocator(path), bytes, retrievalHint: retrievalHint(readingCopy) }
  }
}

function retrievalHint(readingCopy: string | undefined): string {
  if (readingCopy === undefined) return RETRIEVAL_HINT
  return `${RETRIEVAL_HINT} To see all of it, use the copy at ${readingCopy} where long lines wrap at ↩ and NUL is ␀.`
}

import type { Context } from '@deepseek-ai/cordis'
import { SpillLocator, SpillStore, type SaveTextSpill, type SpillRef } from '@deepseek-ai/dsh-spill'
import type z from '@deepseek-ai/schemastery'
import { assertObject, assertString, assertText } from '../errors.ts'
import { resolveUserPath } from '../paths.ts'
import { Config, resolveConfig, type ResolvedConfig } from './config.ts'
import { privateRoot, tempDir } from './files.ts'
import { writeSpill } from './write.ts'

const RETRIEVAL_HINT = 'Use read with offset/limit, or grep this path to search within it.'

/** `ctx.spillStore` on the local filesystem. */
export class LocalSpillStore extends SpillStore {
  static Config: z<Config> = Config

  readonly config: ResolvedConfig
  // No #private members: cordis calls methods on a proxy, which does not have them.
  private readonly configuredRoot: string | undefined
  private readonly savesInFlight = new Set<Promise<unknown>>()

  constructor(ctx: Context, config: Config = {}) {
    const resolved = resolveConfig(config)
    super(ctx)
    this.config = resolved
    this.configuredRoot = resolved.root && resolveUserPath(resolved.root)
    ctx.effect(() => async () => {
      while (this.savesInFlight.size > 0) await Promise.allSettled(this.savesInFlight)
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

    const { configuredRoot, config, savesInFlight } = this
    const save = writeSpill(content, {
      path: configuredRoot ?? tempDir(),
      defaultRoot: configuredRoot === undefined,
      sessionId: owner.sessionId,
      suggestedName,
      fsync: config.fsync,
    })
    savesInFlight.add(save)
    try {
      const { path, bytes } = await save
      return { locator: SpillLocator(path), bytes, retrievalHint: RETRIEVAL_HINT }
    } finally {
      savesInFlight.delete(save)
    }
  }
}

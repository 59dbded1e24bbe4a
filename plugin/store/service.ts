import type { Context } from '@deepseek-ai/cordis'
import { SpillLocator, SpillStore, type SaveTextSpill, type SpillRef } from '@deepseek-ai/dsh-spill'
import z from '@deepseek-ai/schemastery'
import { assertObject, assertString, assertText } from '../errors.ts'
import { defaultRootOf } from '../paths.ts'
import { rowOf } from '../rows.ts'
import { retrievalHint } from './hint.ts'
import { closingOnFailure, type Chunks } from '../stream.ts'
import { failureReporter, warnOfNoStore, warnOfSettings } from '../warnings.ts'
import { storeSettings, type Config, type ResolvedConfig, type StoreSettings } from './config.ts'
import { privateRoot } from './files.ts'
import { ONE_PASS, type OnePass } from './one-pass.ts'
import { Spills, type Spilled, type SpillRequest } from './spills.ts'

export interface SaveStreamSpill extends Omit<SaveTextSpill, 'content'> {
  /** A chunk may end inside a character. */
  content: Chunks
  signal?: AbortSignal
}

// cordis calls methods on a proxy, which lacks #private members and is slow for any key but a symbol.
const SPILLS = Symbol('spills')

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
  private readonly [SPILLS]: Spills
  /** @internal */
  readonly [ONE_PASS]: OnePass

  constructor(ctx: Context, config: Config = {}) {
    const settings = settingsOf({ ...config, root: config.root ?? defaultRootOf(rowOf(ctx.fiber)?.id) })
    super(ctx)
    this.config = settings.config
    warnOfSettings(ctx, settings.warnings)
    const spills = (this[SPILLS] = new Spills(settings, failureReporter()))
    this[ONE_PASS] = {
      isAllowed: () => this.saveText === OWN_SAVE_TEXT,
      save: (request) => spills.save(request),
    }
    ctx.effect(() => {
      spills.startSweeping((message) => ctx.logger.warn('%s', message), 'and temp roots')
      return () => spills.close()
    })
  }

  /** The absolute root. Reading it creates the default root, but not a configured one. */
  get root(): string {
    return this[SPILLS].settings.root ?? privateRoot()
  }

  async saveText(input: SaveTextSpill): Promise<SpillRef> {
    const request = requestOf(input)
    assertText(request.content, 'content')
    return refOf(await this[SPILLS].save(request))
  }

  /** As `saveText`, in constant memory. The source is read no faster than the disk takes it. */
  async saveStream(input: SaveStreamSpill): Promise<SpillRef> {
    return closingOnFailure(input?.content, async () =>
      refOf(await this[SPILLS].saveStream({ ...requestOf(input), signal: input.signal })),
    )
  }
}

const OWN_SAVE_TEXT = LocalSpillStore.prototype.saveText

function settingsOf(config: Config): StoreSettings {
  try {
    return storeSettings(config)
  } catch (error) {
    warnOfNoStore(error)
    throw error
  }
}

function requestOf<Content>(
  input: Omit<SaveTextSpill, 'content'> & { content: Content },
): SpillRequest<Content> {
  assertObject(input, 'input')
  const { owner, suggestedName, content } = input
  assertString(owner?.sessionId, 'owner.sessionId')
  return { sessionId: owner.sessionId, suggestedName, content }
}

function refOf({ path, bytes, readingCopy, copyHasAllLines }: Spilled): SpillRef {
  return { locator: SpillLocator(path), bytes, retrievalHint: retrievalHint(readingCopy, copyHasAllLines) }
}

/** The bundle's row `spill-digest`: our policy inside the stock one, which sets the cap and handles what we leave. */

import type { Context } from '@deepseek-ai/cordis'
import z from '@deepseek-ai/schemastery'
import { warnOfNoStore, warnOfSettings } from '../warnings.ts'
import type { PreviewConfig } from './config.ts'
import { configOf, rowsOf, type Row } from './rows.ts'

export type Config = PreviewConfig

export const name = 'spill-digest'
export const inject: string[] = ['tools']

const maybeQuoted = z.union([z.number(), z.string()])
export const Config = z.object({
  preview: z.string(),
  maxPreviewBytes: maybeQuoted,
  maxStepBytes: maybeQuoted,
  whenUnsaved: z.string(),
}) as z<Config>

export async function apply(ctx: Context, config: Config = {}): Promise<void> {
  // Imported here, so that the user hears of a binary that does not load even where the boot goes on.
  const [{ capOf, layeredSettings }, { listen }] = await Promise.all([
    import('./config.ts'),
    import('./listen.ts'),
  ]).catch((error: unknown) => {
    warnOfNoStore(error)
    throw error
  })
  const { settings, warnings } = layeredSettings(config)
  warnOfSettings(ctx, warnings)
  listen(ctx, () => capOf(configOf(stockPolicy(ctx))), settings)

  // The listener that is prepended last is the outermost, and rows load in any order. Having the stock
  // row wait for ours would settle that too, but then it could not boot with ours turned off.
  const stock = stockPolicy(ctx)
  await stock?.await()
  await stock?.restart()
}

function stockPolicy(ctx: Context): Row['fiber'] {
  return rowsOf(ctx)?.find((row) => row.options.id === 'spill-policy')?.fiber
}

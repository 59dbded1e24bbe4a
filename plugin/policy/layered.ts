/** The bundle's row `spill-digest`: our policy inside the stock one, which sets the cap and handles what we leave. */

import type { Context } from '@deepseek-ai/cordis'
import z from '@deepseek-ai/schemastery'
import { warnOfNoStore, warnOfSettings } from '../warnings.ts'
import type { PreviewConfig } from './config.ts'
import { configOf, watchRow } from '../rows.ts'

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
  const stockPolicy = watchRow(ctx, 'spill-policy')
  listen(ctx, () => capOf(configOf(stockPolicy())), settings)
}

/** The bundle's row `spill-digest`: our policy inside the stock one, which sets the cap and handles what we leave. */

import type { Context, Fiber } from '@deepseek-ai/cordis'
import z from '@deepseek-ai/schemastery'
import { warnOfSettings } from '../warnings.ts'
import { capOf, layeredSettings, type PreviewConfig } from './config.ts'
import { listen } from './listen.ts'

export type Config = PreviewConfig

export const name = 'spill-digest'
export const inject: string[] = ['tools']

export const Config = z.object({
  preview: z.string(),
  maxPreviewBytes: z.union([z.number(), z.string()]),
  whenUnsaved: z.string(),
}) as z<Config>

interface Loader {
  entries(): Iterable<{ options: { id: string }; disabled: boolean; fiber?: Fiber }>
}

export async function apply(ctx: Context, config: Config = {}): Promise<void> {
  const { settings, warnings } = layeredSettings(config)
  warnOfSettings(ctx, warnings)
  listen(ctx, () => capOf(stockPolicy(ctx)?.config ?? {}), settings)

  // The listener that is prepended last is the outermost, and rows load in any order. Having the stock
  // row wait for ours would settle that too, but then it could not boot with ours turned off.
  const stock = stockPolicy(ctx)
  await stock?.await()
  await stock?.restart()
}

function stockPolicy(ctx: Context): Fiber | undefined {
  const loader: Loader | undefined = ctx.get('loader')
  for (const row of loader?.entries() ?? []) {
    if (row.options.id === 'spill-policy' && !row.disabled) return row.fiber
  }
  return undefined
}

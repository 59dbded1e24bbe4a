/** Takes the stock policy's place, with a choice of preview. */

import type { Context } from '@deepseek-ai/cordis'
import z from '@deepseek-ai/schemastery'
import { warnOfSettings } from '../warnings.ts'
import { policySettings, type PolicyConfig } from './config.ts'
import { listen } from './listen.ts'

export type Config = PolicyConfig

export const name = 'spill-native-policy'
export const inject: string[] = ['tools']

const maybeQuoted = z.union([z.number(), z.string()])
export const Config = z.object({
  maxInlineBytes: maybeQuoted,
  maxInlineTokens: maybeQuoted,
  preview: z.string(),
  maxPreviewBytes: maybeQuoted,
  maxStepBytes: maybeQuoted,
  whenUnsaved: z.string(),
}) as z<Config>

export function apply(ctx: Context, config: Config = {}): void {
  const { cap, settings, warnings } = policySettings(config)
  warnOfSettings(ctx, warnings)
  if (cap) listen(ctx, () => cap, settings)
}

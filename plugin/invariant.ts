/** The harness expects each package to register its runtime invariants. The store has none to watch. */

import type { Context } from '@deepseek-ai/cordis'
import type {} from '@deepseek-ai/dsh-invariants'

export const name = 'spill-local-invariant'
export const inject: string[] = ['invariants']

export async function apply(ctx: Context): Promise<() => void> {
  return ctx.invariants.register('dsh-spill-native', () => {})
}

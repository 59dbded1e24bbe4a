/** The policy's settings. */

import { count, readSettings, size, unknownKeys } from '../settings.ts'
import { Cap } from './cap.ts'

export interface PolicyConfig {
  /** The most UTF-8 bytes of a result that stay inline. Without a cap, the policy does nothing. */
  maxInlineBytes?: number
  /** The same in tokens, as the harness estimates them. With both, a result must be within both. */
  maxInlineTokens?: number
}

const CAP_KEYS = { maxInlineBytes: size, maxInlineTokens: count }

export function capOf(config: object): Cap | undefined {
  const { maxInlineBytes, maxInlineTokens } = readSettings(config, CAP_KEYS)
  return (maxInlineBytes ?? maxInlineTokens) === undefined
    ? undefined
    : new Cap(maxInlineBytes, maxInlineTokens)
}

export function policySettings(config: PolicyConfig): { cap: Cap | undefined; warnings: string[] } {
  return { cap: capOf(config), warnings: unknownKeys(config, CAP_KEYS) }
}

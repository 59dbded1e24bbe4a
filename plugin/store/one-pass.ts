/** How our policy has our store gather the preview while it saves. */

import type { SpillStore } from '@deepseek-ai/dsh-spill'
import type { Spilled, SpillRequest } from './spills.ts'

export const ONE_PASS = Symbol('one pass')

export interface OnePass {
  /** False if `saveText` has been overridden, since whoever did so must see every save. */
  isAllowed(): boolean
  save(request: SpillRequest): Promise<Spilled>
}

export function onePassOf(store: SpillStore & { [ONE_PASS]?: OnePass }): OnePass | undefined {
  const onePass = store[ONE_PASS]
  return onePass?.isAllowed() ? onePass : undefined
}

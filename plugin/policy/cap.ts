/** When a result is too large to stay inline. */

import { MAX_BYTES_PER_UNIT } from '../retention/budget.ts'

/** As the harness prices text: a token for each four code units, and four more for the block. */
const UNITS_PER_TOKEN = 4
const TOKENS_PER_BLOCK = 4

export class Cap {
  readonly bytes: number
  readonly tokens: number

  constructor(bytes = Infinity, tokens = Infinity) {
    this.bytes = bytes
    this.tokens = tokens
  }

  /** One block of so many UTF-8 bytes is within the cap, whatever its script. */
  get replacementBytes(): number {
    return Math.min(this.bytes, Math.max(0, this.tokens - TOKENS_PER_BLOCK) * UNITS_PER_TOKEN)
  }

  /** Whether any text of so many UTF-8 bytes is within the cap. */
  mightHold(bytes: number): boolean {
    return bytes <= Math.min(this.bytes, this.tokens * UNITS_PER_TOKEN * MAX_BYTES_PER_UNIT)
  }

  holds(blocks: string[]): boolean {
    const total = (measure: (block: string) => number): number =>
      blocks.reduce((sum, block) => sum + measure(block), 0)
    const units = total((block) => block.length)
    if (units > this.bytes) return false
    if (total((block) => Math.ceil(block.length / UNITS_PER_TOKEN) + TOKENS_PER_BLOCK) > this.tokens)
      return false
    return units * MAX_BYTES_PER_UNIT <= this.bytes || Buffer.byteLength(blocks.join('')) <= this.bytes
  }
}

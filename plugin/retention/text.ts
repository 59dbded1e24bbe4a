import * as native from '#native'
import { assertObject, assertString, assertText, invalidValue } from '../errors.ts'
import { budget, MAX_BYTES_PER_UNIT, omission } from './budget.ts'
import type { PushDecision, RetainedText, TextRetentionStrategy } from './types.ts'

/** Short pushes are gathered up to this many code units, since each call into Rust has a fixed cost. */
const BATCH_UNITS = 4096
/** A first push is held up to this many, in case it is the only one. */
const HELD_UNITS = 1 << 17

/** Keeps the head, the tail or both of a stream of text, within a budget of UTF-8 bytes. */
export class TextRetainer {
  private readonly budgets: Budgets
  /** Made on demand: a short text that plainly fits never needs it. */
  private window: native.TextWindow | undefined
  private windowBytes = 0
  /** Pushed, but not yet in the window. It never holds the byte that first exceeds the budget. */
  private batch = ''
  /** The only push so far, if it plainly exceeds the budget. */
  private held: string | undefined

  constructor(strategy: TextRetentionStrategy) {
    this.budgets = budgetsOf(strategy)
  }

  /** Bytes are copied at once, so their buffer can be reused. */
  push(chunk: Uint8Array | string): PushDecision {
    const capacity = this.budgets.head + this.budgets.tail
    if (this.held !== undefined) {
      this.pass(this.held)
      this.held = undefined
    }
    const isFirst = !this.window && this.batch === ''
    if (isFirst && typeof chunk === 'string' && chunk.length > capacity && chunk.length <= HELD_UNITS) {
      this.held = chunk
      return { kept: false, truncated: true }
    }
    if (typeof chunk === 'string' && chunk.length <= BATCH_UNITS) {
      this.batch += chunk
      if (this.batch.length > BATCH_UNITS || this.mayOverflow(capacity - this.windowBytes, chunk))
        this.flush()
    } else {
      assertText(chunk, 'chunk')
      this.flush()
      this.pass(chunk)
    }
    const truncated = this.windowBytes > capacity
    return { kept: !truncated || chunk.length === 0, truncated }
  }

  /** A snapshot: it can be repeated, and pushing can go on. */
  finish(): RetainedText {
    if (this.held !== undefined)
      return retained(...native.retainChunk(this.held, this.budgets.head, this.budgets.tail))
    if (!this.window) return retained(this.batch.toWellFormed(), 0)
    this.flush()
    return retained(...this.window.finish())
  }

  /** Whether the batch, which ends with `chunk`, could be what takes the stream past its budget. */
  private mayOverflow(room: number, chunk: string): boolean {
    if (room < 0 || this.batch.length * MAX_BYTES_PER_UNIT <= room) return false
    // Measuring a first push is cheaper than making the window, and most retainers get only one.
    const first = !this.window && this.batch.length === chunk.length
    return !first || chunk.length > room || Buffer.byteLength(chunk) > room
  }

  private flush(): void {
    this.pass(this.batch)
    this.batch = ''
  }

  private pass(chunk: Uint8Array | string): void {
    this.window ??= new native.TextWindow(this.budgets.head, this.budgets.tail)
    this.windowBytes = this.window.push(chunk)
  }
}

/** The result of one `push` and `finish` on a {@link TextRetainer}, without holding up the event loop. */
export const retainText: (
  content: string | Uint8Array,
  strategy: TextRetentionStrategy,
) => Promise<RetainedText> = native.retainText

/** The first `maxChars` code units of `text`, less a high surrogate that the cut would leave last. */
export function truncateWithoutSplittingSurrogatePair(text: string, maxChars: number): string {
  assertString(text, 'text')
  if (text.length <= maxChars) return text
  const cut = text.slice(0, budget(maxChars, 'maxChars'))
  const last = cut.charCodeAt(cut.length - 1)
  return last >= 0xd800 && last <= 0xdbff ? cut.slice(0, -1) : cut
}

interface Budgets {
  head: number
  tail: number
}

function budgetsOf(strategy: TextRetentionStrategy): Budgets {
  assertObject(strategy, 'strategy')
  switch (strategy.kind) {
    case 'head':
      return { head: budget(strategy.maxBytes, 'maxBytes'), tail: 0 }
    case 'tail':
      return { head: 0, tail: budget(strategy.maxBytes, 'maxBytes') }
    case 'headTail':
      return { head: budget(strategy.headBytes, 'headBytes'), tail: budget(strategy.tailBytes, 'tailBytes') }
    default:
      throw invalidValue('strategy.kind', "must be 'head', 'tail' or 'headTail'")
  }
}

function retained(text: string, omittedBytes: number): RetainedText {
  return { text, truncated: omittedBytes > 0, omittedBytes: omission(omittedBytes) }
}

import { assertObject, invalidValue } from '../errors.ts'
import { budget, omission } from './budget.ts'
import type { ItemRetentionStrategy, PushDecision, RetainedItems } from './types.ts'

/** Keeps the first items of a sequence and counts the rest. */
export class ItemRetainer<T> {
  private readonly limit: number
  private readonly first: T[] = []
  private dropped = 0

  constructor(strategy: ItemRetentionStrategy) {
    assertObject(strategy, 'strategy')
    if (strategy.kind !== 'head') throw invalidValue('strategy.kind', "must be 'head'")
    this.limit = budget(strategy.maxItems, 'maxItems')
  }

  push(item: T): PushDecision {
    const kept = this.first.length < this.limit
    if (kept) this.first.push(item)
    else this.dropped += 1
    return { kept, truncated: !kept }
  }

  finish(): RetainedItems<T> {
    const { first: items, dropped } = this
    const kept = items.length
    return { items, truncated: dropped > 0, seen: kept + dropped, kept, omitted: omission(dropped) }
  }
}

/** How much was left out. `unknown` is for a caller that stopped reading early. */
export type Omitted = { kind: 'none' } | { kind: 'exact'; count: number } | { kind: 'unknown' }

export interface PushDecision {
  /** Nothing of this push has been dropped. */
  kept: boolean
  /** Something has been dropped, by this push or an earlier one. */
  truncated: boolean
}

export interface RetainedItems<T> {
  items: T[]
  truncated: boolean
  seen: number
  kept: number
  omitted: Omitted
}

export interface RetainedText {
  /** The head and the tail, each cut at a character boundary, with nothing between them. */
  text: string
  truncated: boolean
  omittedBytes: Omitted
}

export type ItemRetentionStrategy = { kind: 'head'; maxItems: number }

/** Budgets are in UTF-8 bytes. */
export type TextRetentionStrategy =
  | { kind: 'head'; maxBytes: number }
  | { kind: 'tail'; maxBytes: number }
  | { kind: 'headTail'; headBytes: number; tailBytes: number }

export interface RetentionNotice {
  scope: string
  strategy: 'head' | 'tail' | 'headTail'
  unit: 'items' | 'bytes' | 'chars' | 'lines'
  limit: number | { head: number; tail: number }
  kept: number
  omitted: Omitted
}

import type { Omitted } from './types.ts'

/** No UTF-16 code unit takes more. */
export const MAX_BYTES_PER_UNIT = 3

export function budget(value: number, field: string): number {
  if (!Number.isInteger(value) || value < 0) throw new Error(`${field} must be a non-negative integer`)
  return value
}

export function omission(count: number): Omitted {
  return count > 0 ? { kind: 'exact', count } : { kind: 'none' }
}

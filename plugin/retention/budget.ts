import type { Omitted } from './types.ts'

export function budget(value: number, field: string): number {
  if (!Number.isInteger(value) || value < 0) throw new Error(`${field} must be a non-negative integer`)
  return value
}

export function omission(count: number): Omitted {
  return count > 0 ? { kind: 'exact', count } : { kind: 'none' }
}

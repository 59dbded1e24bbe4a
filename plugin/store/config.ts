/** The store's settings. `doctor` checks them too, so nothing here may need the harness's packages. */

import { parseSize } from '#native'
import { assertPath, invalidType, invalidValue } from '../errors.ts'

export interface Config {
  /** Where spills go. `~` is the home directory. Default: a private directory under the temp directory. */
  root?: string
  /**
   * Spills older than this are removed, and 0 keeps them all. The default of 30 applies to the temp
   * roots only: a configured `root` is swept only if this is given too.
   */
  cleanupPeriodDays?: number
  /** The most that spills under the root may take, in bytes or as a size such as `'2GB'`. Default: no limit. */
  maxTotalBytes?: number | string
  /** Have each spill on disk before its save resolves. Default false. */
  fsync?: boolean
  /** Also write a form that `read` and `grep` can show in full, where they cannot show the text. Default true. */
  readingCopy?: boolean
}

export interface ResolvedConfig extends Config {
  cleanupPeriodDays: number
  maxTotalBytes?: number
  fsync: boolean
  readingCopy: boolean
}

/** Checks each value, and fills in defaults. A key left blank in YAML counts as unset. */
export function resolveConfig(config: Config): ResolvedConfig {
  return {
    ...(config.root != null && { root: path(config.root, 'root') }),
    cleanupPeriodDays: count(config.cleanupPeriodDays ?? 30, 'cleanupPeriodDays'),
    ...(config.maxTotalBytes != null && { maxTotalBytes: size(config.maxTotalBytes, 'maxTotalBytes') }),
    fsync: flag(config.fsync ?? false, 'fsync'),
    readingCopy: flag(config.readingCopy ?? true, 'readingCopy'),
  }
}

function path(value: unknown, key: string): string {
  assertPath(value, key)
  if (value === '') throw invalidValue(key, 'must not be empty')
  return value
}

function count(value: number, key: string): number {
  if (!Number.isInteger(value) || value < 0) throw invalidValue(key, 'must be an integer of 0 or more')
  return value
}

function size(value: number | string, key: string): number {
  const bytes = typeof value === 'string' ? parseSize(value) : value
  if (bytes === null) throw invalidValue(key, 'must be a number of bytes or a size such as "2GB"')
  return count(bytes, key)
}

function flag(value: unknown, key: string): boolean {
  if (typeof value !== 'boolean') throw invalidType(key, 'true or false', value)
  return value
}

/** The store's settings. */

import { resolveRoot } from '../paths.ts'
import { count, flag, path, readSettings, size, unknownKeys } from '../settings.ts'

export interface Config {
  /**
   * Where spills go. `~` and `$VARIABLES` are expanded. Default: a private directory under the temp directory, or
   * on the bundle's row `spill` in the harness home.
   */
  root?: string
  /**
   * A session is removed once its newest spill is older than this, and 0 keeps them all. Default: 0 with a
   * `root`, and 30 without.
   */
  cleanupPeriodDays?: number
  /** The most that spills under the root may take, in bytes or as a size such as `'2GB'`. Default: no limit. */
  maxTotalBytes?: number | string
  /** Have each spill on disk before its save resolves. Default false. */
  fsync?: boolean
  /** Also write a form that `read` and `grep` can show in full, where they cannot show the text. Default true. */
  readingCopy?: boolean
}

/** What is in force. A store that is mounted with it keeps the same files. */
export interface ResolvedConfig extends Config {
  cleanupPeriodDays: number
  maxTotalBytes?: number
  fsync: boolean
  readingCopy: boolean
}

export interface StoreSettings {
  config: ResolvedConfig
  /** `config.root`, made absolute. */
  root: string | undefined
  /** False if a key is unknown, since it may be a misspelt request to keep spills. */
  mayRemove: boolean
  /** What is allowed, but is most likely a slip. */
  warnings: string[]
}

const KEYS = { root: path, cleanupPeriodDays: count, maxTotalBytes: size, fsync: flag, readingCopy: flag }
const TEMP_ROOT_DAYS = 30

/** Checks each value, and fills in defaults. */
export function storeSettings(config: Config): StoreSettings {
  const given = readSettings(config, KEYS)
  const unknown = Object.entries(config).filter(([key]) => !Object.hasOwn(KEYS, key))
  const mayRemove = unknown.length === 0
  const days = given.cleanupPeriodDays ?? (given.root === undefined ? TEMP_ROOT_DAYS : 0)
  const cleanupPeriodDays = mayRemove ? days : 0
  return {
    config: { ...Object.fromEntries(unknown), fsync: false, readingCopy: true, ...given, cleanupPeriodDays },
    root: given.root && resolveRoot(given.root),
    mayRemove,
    warnings: [
      ...unknownKeys(config, KEYS).map((slip) => `${slip}. Until that is mended, this store removes nothing`),
      ...(given.maxTotalBytes === 0
        ? ['"maxTotalBytes" is 0, so every save is refused. For no limit, leave it out']
        : []),
    ],
  }
}

/** Reads each row's settings with the code that will read them at boot. It needs the binary. */

import { capOf, layeredSettings, policySettings } from '../../policy/config.ts'
import { unknownKeys } from '../../settings.ts'
import { storeSettings } from '../../store/config.ts'
import { messageOf } from '../output.ts'
import { Expression, type Row } from './dsh.ts'
import type { Finding } from './finding.ts'
import { entryOf, STOCK_POLICY, type Profile } from './profile.ts'

const NO_CAP = 'it has no cap, so no result is ever spilled. Give it'

/** Returns what is amiss, and throws what would stop the boot. */
type Check = (config: Record<string, unknown>) => string[]

const OUR_CHECKS: Partial<Record<string, Check>> = {
  '': (config) => storeSettings(config).warnings,
  '/digest': (config) => layeredSettings(config).warnings,
  '/policy'(config) {
    const { cap, warnings } = policySettings(config)
    return cap ? warnings : [...warnings, `${NO_CAP} maxInlineBytes: 50000`]
  },
}

/** What stands in for an expression, whose value is not known. */
const STAND_INS: Partial<Record<string, unknown>> = {
  root: '.',
  fsync: false,
  readingCopy: true,
  preview: 'ends',
  whenUnsaved: 'inline',
}

export function checkSettings(profile: Profile): Finding[] {
  return profile.spillRows
    .filter((row) => !row.disabled)
    .flatMap((row) => {
      const fail = (message: string): Finding =>
        profile.problem(
          'fail',
          `on the row ${row.id}, ${message}`,
          `correct it on the row ${row.id} in ${profile.fileOf(row)}`,
        )
      const values = Object.entries(row.config).map(([key, value]) => [
        key,
        value instanceof Expression ? (STAND_INS[key] ?? 1) : value,
      ])
      try {
        return checkOf(profile, row)?.(Object.fromEntries(values)).map(fail) ?? []
      } catch (error) {
        return [fail(`${messageOf(error)}, so ${profile.ifARowFails}`)]
      }
    })
}

function checkOf(profile: Profile, row: Row): Check | undefined {
  if (row.name !== STOCK_POLICY) return profile.loadsOurs(row) ? OUR_CHECKS[entryOf(row) ?? ''] : undefined
  // The row as shipped tells which of the two caps this harness's policy takes.
  const shipped = profile.asShipped(row)?.config ?? { maxInlineBytes: 50_000 }
  const key = 'maxInlineTokens' in shipped ? 'maxInlineTokens' : 'maxInlineBytes'
  return (config) => {
    const cap = config[key]
    if (cap != null && !(Number.isInteger(cap) && Number(cap) >= 0)) {
      throw new Error(
        `the stock policy refuses ${key}: ${JSON.stringify(cap)}. It takes a plain, unquoted integer`,
      )
    }
    // Our digest follows a cap in either unit.
    if (profile.spillRows.some((each) => !each.disabled && entryOf(each) === '/digest') && capOf(config))
      return unknownKeys(config, { ...shipped, maxInlineBytes: 0, maxInlineTokens: 0 })
    return [
      ...unknownKeys(config, shipped),
      ...(cap == null ? [`${NO_CAP} ${key}: ${String(shipped[key])}`] : []),
    ]
  }
}

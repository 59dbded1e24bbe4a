/** Patches that miss their row, or that stop the boot. */

import { isDeepStrictEqual } from 'node:util'
import { closest } from 'fastest-levenshtein'
import type { Row } from './dsh.ts'
import type { Finding } from './finding.ts'
import { entryOf, OURS, type Profile } from './profile.ts'
import { rootOf } from './store.ts'

const ROW_KEYS = ['id', 'name', 'config', 'disabled', 'inject', 'group', 'intercept', 'isolate']

export function checkPatches(profile: Profile, all: Profile[]): Finding[] {
  return [
    ...profile.skipped.map(({ file, reason }) => skippedPatch(profile, all, file, reason)),
    ...profile.spillRows.flatMap((row) => [
      ...misspeltRowKeys(profile, row),
      ...repeatedId(profile, row),
      ...(row.disabled ? ignoredSettings(profile, row) : missingPackage(profile, row)),
    ]),
  ]
}

function skippedPatch(profile: Profile, all: Profile[], file: string, reason: string): Finding {
  const id = /^entry "(.*)" not found/.exec(reason)?.[1]
  if (id === undefined)
    return profile.problem('fail', `a patch is skipped: ${reason}`, `correct it in ${file}`)
  const message = `the row ${id} does not exist, so its patch does nothing`
  // The home patch serves every profile.
  if (file !== profile.fileOf() && all.some(({ rows }) => rows.some((row) => row.id === id))) {
    return profile.problem(
      'warn',
      message,
      `if it is meant for this profile too, add the package; it is in ${file}`,
    )
  }
  const candidates = id.startsWith('spill') ? profile.spillRows.filter((row) => !row.disabled) : []
  const nearest = closest(
    id,
    (candidates.length > 0 ? candidates : profile.rows).map((row) => row.id),
  )
  return profile.problem('fail', message, `take it out, or name a row such as ${nearest}, in ${file}`)
}

function misspeltRowKeys(profile: Profile, row: Row): Finding[] {
  const known = [...ROW_KEYS, ...(profile.asShipped(row)?.keys ?? [])]
  return row.keys
    .filter((key) => !known.includes(key))
    .map((key) => {
      const message = `the row ${row.id} has the unknown key "${key}", which the harness ignores`
      return profile.problem(
        'fail',
        message,
        `spell it "${closest(key, known)}", or indent it under config, in ${profile.fileOf(row)}`,
      )
    })
}

function repeatedId(profile: Profile, row: Row): Finding[] {
  if (profile.rows.find(({ id }) => id === row.id) === row) return []
  const message = `two rows have the id ${row.id}, so the harness will not boot`
  return [profile.problem('fail', message, `take out the one that is inserted in ${profile.fileOf(row)}`)]
}

function missingPackage(profile: Profile, row: Row): Finding[] {
  const needsOurs = row.name.startsWith(OURS) || ['/policy', '/digest'].includes(entryOf(row) ?? '')
  if (!needsOurs || profile.loadsOurs(row)) return []
  const message = `the row ${row.id} needs ${row.name}, which this profile lacks, so ${profile.ifARowFails}`
  const remedy = `add the package to this profile, or keep the row to the patch files of profiles that have it; it is in ${profile.fileOf(row)}`
  return [profile.problem('fail', message, remedy)]
}

function ignoredSettings(profile: Profile, row: Row): Finding[] {
  const shipped = profile.asShipped(row)
  const heir = entryOf(row) === '' ? profile.storeRows.find((store) => !store.disabled) : undefined
  const lost = Object.keys(row.config).filter((key) =>
    [shipped, heir].every((other) => !isDeepStrictEqual(other?.config[key], row.config[key])),
  )
  if (!shipped || lost.length === 0) return []

  const named = lost.map((key) => (key === 'root' ? `root ${rootOf(row)?.text}` : key)).join(', ')
  const message = `${named} is set on the disabled row ${row.id}, where the harness ignores it`
  const from = profile.fileOf(row)
  if (!heir) return [profile.problem('fail', message, `take it out, or turn the row on, in ${from}`)]
  const to = profile.fileOf(heir, row)
  return [
    profile.problem(
      'fail',
      message,
      `move it${from === to ? '' : ` from ${from}`} to the row ${heir.id} in ${to}`,
    ),
  ]
}

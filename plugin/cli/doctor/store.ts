/** Which store a profile has on, and where its spills go. */

import { defaultRootOf, inHarnessHome, resolveRoot } from '../../paths.ts'
import { Expression, type Row } from './dsh.ts'
import type { Finding } from './finding.ts'
import { OURS, STOCK_STORE, type Profile } from './profile.ts'

export function checkStore(profile: Profile): Finding[] {
  const [store, second] = profile.storeRows.filter((row) => !row.disabled)
  if (!store) {
    const remedy = `unless another store is, enable one in ${profile.fileOf(...profile.storeRows)}`
    return [profile.problem('warn', 'no local spill store is on', remedy)]
  }
  if (second) {
    const message = `both ${store.id} and ${second.id} are on, so ${profile.ifARowFails}`
    return [
      profile.problem(
        'fail',
        message,
        `set disabled: true on one of them in ${profile.fileOf(store, second)}`,
      ),
    ]
  }
  if (profile.loadsOurs(store))
    return [{ status: 'ok', subject: `profile ${profile.name}`, message: describe(store) }]
  const remedy = `run dsh plugin --profile ${profile.name} add with this package's tarball`
  return store.name === STOCK_STORE ? [profile.problem('warn', 'the stock store is on', remedy)] : []
}

/** The configured roots that our store has in use. */
export function rootsOf(profile: Profile): string[] {
  const roots = profile.storeRows.filter((row) => !row.disabled && profile.loadsOurs(row)).map(rootOf)
  return roots.flatMap((root) => (root?.isPath ? [root.text] : []))
}

function describe(store: Row): string {
  const root = rootOf(store)?.text
  const days = Number(store.config.cleanupPeriodDays ?? (root === undefined ? 30 : 0))
  const route = store.name === STOCK_STORE ? 'as an npm override' : `as the row ${store.id}`
  const expiry = days === 0 ? 'never expire' : `expire${Number.isNaN(days) ? '' : ` after ${days} days`}`
  return `${OURS} is on, ${route}; spills go to ${root ?? 'a temp root'} and ${expiry}`
}

/** Of expressions, only `dshHomePath('...')` can be followed without running code. */
export function rootOf({ id, config }: Row): { text: string; isPath: boolean } | undefined {
  const root = config.root ?? defaultRootOf(id)
  if (root instanceof Expression) {
    const segment = /^dshHomePath\((['"])([^'"\\]*)\1\)$/.exec(root.source)?.[2]
    return segment === undefined
      ? { text: root.source, isPath: false }
      : { text: inHarnessHome(segment), isPath: true }
  }
  if (typeof root !== 'string' || root === '') return undefined
  try {
    return { text: resolveRoot(root), isPath: true }
  } catch {
    // The check of the settings says what is wrong with it.
    return { text: root, isPath: false }
  }
}

/** Which store each harness profile has on. */

import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { resolveUserPath } from '../../paths.ts'
import { inHarnessHome } from '../home.ts'
import { messageOf } from '../output.ts'
import { composeRows, Expression, PATCH_FILE, realName, STOCK_STORE, type Row } from './compose.ts'
import type { Finding } from './finding.ts'

const OUR_STORE = 'dsh-spill-native'

interface Checked {
  findings: Finding[]
  /** The configured roots that our store has in use. */
  roots: string[]
}

/** Throws on settings that the store would refuse. */
type Validate = (config: object) => unknown

export function checkProfiles(validate?: Validate): Checked {
  const dir = inHarnessHome('profiles')
  const names = existsSync(dir)
    ? readdirSync(dir).filter((name) => existsSync(join(dir, name, 'package.json')))
    : []
  if (names.length === 0) {
    const remedy = 'run dsh once, or set DSH_HOME to the home that it uses'
    return {
      findings: [{ status: 'warn', subject: 'profiles', message: `none in ${dir}`, remedy }],
      roots: [],
    }
  }
  const checked = names.toSorted().map((name) => checkProfile(name, join(dir, name), validate))
  return { findings: checked.flatMap((each) => each.findings), roots: checked.flatMap((each) => each.roots) }
}

function checkProfile(name: string, dir: string, validate?: Validate): Checked {
  const subject = `profile ${name}`
  const problem = (status: 'warn' | 'fail', message: string, remedy: string): Checked => {
    return { findings: [{ status, subject, message, remedy }], roots: [] }
  }
  const fileOf = (...rows: Row[]): string =>
    rows.find((row) => row.patchedIn)?.patchedIn ?? join(dir, PATCH_FILE)
  try {
    const stores = composeRows(dir).filter((row) => row.name === OUR_STORE || row.name === STOCK_STORE)
    const [store, second] = stores.filter((row) => row.disabled !== true)
    if (!store) {
      return problem(
        'warn',
        'no local spill store is on',
        `unless another store is, enable one in ${fileOf(...stores)}`,
      )
    }
    if (second) {
      const message = `both ${store.id} and ${second.id} are on, so the harness will not boot`
      return problem('fail', message, `set disabled: true on one of them in ${fileOf(store, second)}`)
    }
    if (store.name === STOCK_STORE && realName(STOCK_STORE, dir) !== OUR_STORE) {
      return problem(
        'warn',
        'the stock store is on',
        `run dsh plugin --profile ${name} add with this package's tarball`,
      )
    }
    const refusal = refusalOf(store, validate)
    if (refusal) {
      const message = `${refusal}, so the harness will not boot`
      return problem('fail', message, `correct it on the row ${store.id} in ${fileOf(store)}`)
    }

    const root = rootOf(store)
    const findings: Finding[] = [{ status: 'ok', subject, message: describe(store) }]
    for (const row of stores.filter((row) => row.id === 'spill-local' && row !== store)) {
      const ignored = rootOf(row)?.text
      if (ignored === undefined || ignored === root?.text) continue
      const message = `root ${ignored} is set on the disabled row spill-local, where the harness ignores it`
      const [from, to] = [fileOf(row), fileOf(store, row)]
      const remedy = `move it${from === to ? '' : ` from ${from}`} to the row ${store.id} in ${to}`
      findings.push({ status: 'fail', subject, message, remedy })
    }
    return { findings, roots: root?.isPath ? [root.text] : [] }
  } catch (error) {
    return problem('fail', messageOf(error), `correct the file, or run dsh plugin --profile ${name} install`)
  }
}

function refusalOf(store: Row, validate?: Validate): string | undefined {
  const literals = Object.entries(store.config ?? {}).filter(([, value]) => !(value instanceof Expression))
  try {
    validate?.(Object.fromEntries(literals))
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}

function describe(store: Row): string {
  const root = rootOf(store)?.text
  const days = store.config?.cleanupPeriodDays ?? (root === undefined ? 30 : 0)
  const route = store.name === STOCK_STORE ? 'as an npm override' : `as the row ${store.id}`
  const expiry =
    days === 0 ? 'never expire' : `expire${typeof days === 'number' ? ` after ${days} days` : ''}`
  return `${OUR_STORE} is on, ${route}; spills go to ${root ?? 'a temp root'} and ${expiry}`
}

/** Of expressions, only `dshHomePath('...')` can be followed without running code. */
function rootOf(row: Row): { text: string; isPath: boolean } | undefined {
  const root = row.config?.root
  if (typeof root === 'string') return { text: resolveUserPath(root), isPath: true }
  if (!(root instanceof Expression)) return undefined
  const segment = /^dshHomePath\((['"])([^'"\\]*)\1\)$/.exec(root.source)?.[2]
  return segment === undefined
    ? { text: root.source, isPath: false }
    : { text: inHarnessHome(segment), isPath: true }
}

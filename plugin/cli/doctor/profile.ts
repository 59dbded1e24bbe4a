/** One harness profile, and the rows of it that concern spills. */

import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { inHarnessHome } from '../../paths.ts'
import { dump, type Dump, type Row } from './dsh.ts'
import type { Finding } from './finding.ts'

export const OURS = 'dsh-spill-native'
export const STOCK_STORE = '@deepseek-ai/dsh-spill-local'
export const STOCK_POLICY = '@deepseek-ai/dsh-spill-policy'
const PATCH_FILE = 'cordis.patch.yml'

export class Profile {
  readonly name: string
  readonly rows: Row[]
  readonly skipped: Dump['skipped']
  /** The rows without the user's patches. */
  private readonly shipped: Row[]

  static async ask(dsh: string, name: string): Promise<Profile> {
    // One after the other, since each may first set up the profile's links.
    return new Profile(
      name,
      await dump(dsh, name, '--dump-config'),
      await dump(dsh, name, '--dump-default-config'),
    )
  }

  private constructor(name: string, patched: Dump, shipped: Dump) {
    this.name = name
    this.rows = patched.rows
    this.skipped = patched.skipped.filter(({ file }) => patchFiles(name).includes(file))
    this.shipped = shipped.rows
  }

  get spillRows(): Row[] {
    return this.rows.filter((row) => row.name === STOCK_POLICY || entryOf(row) !== undefined)
  }

  get storeRows(): Row[] {
    return this.rows.filter((row) => entryOf(row) === '')
  }

  /** What comes of a row that fails to mount. Harnesses whose stock policy counts tokens boot on without it. */
  get ifARowFails(): string {
    const bootsOn = this.shipped.some(
      ({ name, config }) => name === STOCK_POLICY && 'maxInlineTokens' in config,
    )
    return bootsOn
      ? 'the harness will start without that row, and large results may reach the model whole'
      : 'the harness will not boot'
  }

  asShipped(row: Row): Row | undefined {
    return this.shipped.find(({ id }) => id === row.id)
  }

  /** Whether the row loads this package, which under an npm override has the stock store's name. */
  loadsOurs({ name }: Row): boolean {
    const installedAs = name.startsWith(OURS) ? OURS : STOCK_STORE
    for (let dir = inHarnessHome('profiles', this.name); name.startsWith(installedAs); dir = dirname(dir)) {
      const manifest = join(dir, 'node_modules', installedAs, 'package.json')
      if (existsSync(manifest)) return JSON.parse(readFileSync(manifest, 'utf8')).name === OURS
      if (dir === dirname(dir)) break
    }
    return false
  }

  /** The user's patch file that has the last word on these rows, or else the profile's own. */
  fileOf(...rows: Row[]): string {
    const [own, home] = patchFiles(this.name)
    return rows.some((row) => row.layers.includes(home)) ? home : own
  }

  problem(status: 'warn' | 'fail', message: string, remedy: string): Finding {
    return { status, subject: `profile ${this.name}`, message, remedy }
  }
}

/** In the order in which they apply. */
export function patchFiles(profile: string): [own: string, home: string] {
  return [inHarnessHome('profiles', profile, PATCH_FILE), inHarnessHome(PATCH_FILE)]
}

/** Which entry of a spill store's package the row names: `''` for the store, or such as `'/policy'`. */
export function entryOf({ name }: Row): string | undefined {
  const owner = [OURS, STOCK_STORE].find((each) => name === each || name.startsWith(`${each}/`))
  return owner && name.slice(owner.length)
}

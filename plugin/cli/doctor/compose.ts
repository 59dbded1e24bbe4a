/** Works out a profile's plugin rows as the harness does, but without running any code of theirs. */

import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { parse } from 'yaml'
import { inHarnessHome } from '../home.ts'
import { messageOf } from '../output.ts'

export const PATCH_FILE = 'cordis.patch.yml'
export const STOCK_STORE = '@deepseek-ai/dsh-spill-local'

/** A `!!js` value. */
export class Expression {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export interface Row {
  id?: string
  name?: string
  disabled?: unknown
  config?: Record<string, unknown> | null
  /** The user's patch file that has the last word on this row, if any names it. */
  patchedIn?: string
}

interface Patch extends Row {
  insert?: Row[]
}

interface Manifest {
  name?: string
  dsh?: { profile?: { bundles?: string[] }; bundle?: { patch?: string } }
}

export function composeRows(profile: string): Row[] {
  const bundles = readManifest(profile).dsh?.profile?.bundles ?? []
  const userPatches = [join(profile, PATCH_FILE), inHarnessHome(PATCH_FILE)].filter((file) =>
    existsSync(file),
  )
  const patches = [
    ...bundles.flatMap((name) => bundlePatches(name, profile)),
    ...userPatches.flatMap((file) => readPatches(file).map((patch) => ({ ...patch, patchedIn: file }))),
  ]

  const rows: Row[] = []
  for (const { insert, id, name, ...overrides } of patches) {
    const target = id === undefined ? undefined : rows.findLast((row) => row.id === id)
    if (insert) rows.push(...insert.map((row) => ({ ...row, patchedIn: overrides.patchedIn })))
    else if (target && (name ?? target.name) === target.name) Object.assign(target, overrides)
  }
  return rows
}

/** The name that the package installed as `name` gives itself. They differ under an npm override. */
export function realName(name: string, profile: string): string {
  const dir = findPackage(name, profile) ?? findPackage(name, import.meta.dirname)
  return (dir && readManifest(dir).name) ?? name
}

function bundlePatches(name: string, profile: string): Patch[] {
  const dir = findPackage(name, profile)
  if (dir) return readPatches(join(dir, readManifest(dir).dsh?.bundle?.patch ?? PATCH_FILE))
  // The harness links its own bundles into its home only when it first boots.
  if (name === '@deepseek-ai/dsh-base') return [{ insert: [{ id: 'spill-local', name: STOCK_STORE }] }]
  if (name.startsWith('@deepseek-ai/')) return []
  throw new Error(`its bundle ${name} is not installed`)
}

function findPackage(name: string, from: string): string | undefined {
  const searched = createRequire(join(from, 'package.json')).resolve.paths(name) ?? []
  return searched.map((modules) => join(modules, name)).find((dir) => existsSync(join(dir, 'package.json')))
}

function readManifest(dir: string): Manifest {
  return read(join(dir, 'package.json'), JSON.parse)
}

function readPatches(file: string): Patch[] {
  const js = { tag: 'tag:yaml.org,2002:js', resolve: (source: string) => new Expression(source) }
  return read(file, (text) => {
    const patches: unknown = parse(text, { customTags: [js], logLevel: 'error' }) ?? []
    if (!Array.isArray(patches)) throw new Error('it is not a list of patches')
    return patches
  })
}

function read<T>(file: string, parser: (text: string) => T): T {
  try {
    return parser(new TextDecoder().decode(readFileSync(file)))
  } catch (error) {
    throw new Error(`cannot read ${file}: ${messageOf(error).split('\n')[0]}`, { cause: error })
  }
}

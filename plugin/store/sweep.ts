/** Expiry. The walk and its safety rules are Rust's. */

import { resolve } from 'node:path'
import * as native from '#native'
import { tempDir } from '../paths.ts'
import type { StoreSettings } from './config.ts'

export const DAY_MS = 24 * 60 * 60 * 1000

/** A default root is named this and six letters or digits. */
export const DEFAULT_ROOT_PREFIX: string = native.DEFAULT_ROOT_PREFIX

export type WarnFn = (message: string) => void

export interface SweepRoot {
  path: string
  /** Remove the root itself once it is empty, as suits the default root of an earlier process. */
  pruneWhenEmpty: boolean
}

export interface SweepOptions {
  roots: readonly SweepRoot[]
  /** Spills last modified strictly before this time are removed. */
  cutoffMs: number
  warn: WarnFn
}

/** Removes expired spills and the directories they leave empty. It never rejects. */
export function sweepSpillRoots(options: SweepOptions): Promise<void> {
  return sweep(options)
}

/** The canonical paths of the default roots in `base` that are safe to sweep. It never rejects. */
export async function discoverDefaultRoots(warn: WarnFn, base: string = tempDir()): Promise<string[]> {
  try {
    const { roots, warnings } = await native.discoverDefaultRoots(resolve(base))
    report(warnings, warn)
    return roots
  } catch (error) {
    report([`failed to scan the temp directory: ${String(error)}`], warn)
    return []
  }
}

/** What a store sweeps besides its own root. */
export type Reach = 'own root' | 'and temp roots'

export async function sweepStore(settings: StoreSettings, reach: Reach, warn: WarnFn): Promise<void> {
  const { root, tempRootDays, config } = settings
  const expires = config.cleanupPeriodDays > 0
  const temp = reach === 'own root' ? [] : await discoverDefaultRoots(warn)
  const roots = temp.map((path) => ({ path, pruneWhenEmpty: true }))
  const active = root ?? native.activeDefaultRoot()
  if (active !== null && expires) roots.push({ path: active, pruneWhenEmpty: false })
  const cutoffMs = native.steadyNow() - tempRootDays * DAY_MS
  await sweep({ roots, cutoffMs, warn }, expires ? undefined : root)
}

async function sweep(options: SweepOptions, excluded?: string): Promise<void> {
  try {
    const roots = options.roots.map((root) => ({
      path: resolve(root.path),
      pruneWhenEmpty: root.pruneWhenEmpty,
    }))
    const { warnings } = await native.prune(
      { roots, spared: excluded },
      { cutoffMs: options.cutoffMs, dryRun: false },
    )
    report(warnings, options.warn)
  } catch (error) {
    report([`failed to sweep: ${String(error)}`], options?.warn)
  }
}

function report(warnings: string[], warn: WarnFn): void {
  // Neither a throw nor a rejection from the callback may escape.
  const tell = async (warning: string): Promise<void> => warn(`dsh-spill-native: ${warning}`)
  void Promise.allSettled(warnings.map(tell))
}

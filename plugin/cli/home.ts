import { join } from 'node:path'
import { resolveUserPath } from '../paths.ts'

/** A path under the harness home, found as the harness finds it. */
export function inHarnessHome(...segments: string[]): string {
  const { DSH_HOME } = process.env
  return join(resolveUserPath(DSH_HOME?.trim() ? DSH_HOME : '~/.dsh'), ...segments)
}

/** The root that cordis.patch.yml sets. */
export function bundleRoot(): string {
  return inHarnessHome('spill')
}

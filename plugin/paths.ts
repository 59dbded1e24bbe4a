import { invalidValue } from './errors.ts'

const { homedir, tmpdir } = process.getBuiltinModule('node:os')
const { join, resolve, sep } = process.getBuiltinModule('node:path')

const VARIABLE = process.platform === 'win32' ? /\$\{(\w+)\}|\$(\w+)|%(\w+)%/g : /\$\{(\w+)\}|\$(\w+)/g

/** Makes a path that a person wrote absolute, taking a leading `~` as the home directory. */
export function resolveUserPath(path: string): string {
  const inHome = path === '~' || path.startsWith('~/') || path.startsWith(`~${sep}`)
  return inHome ? resolve(homedir(), `.${path.slice(1)}`) : resolve(path)
}

/** As {@link resolveUserPath}, for the setting `root`, whose variables no shell has expanded. */
export function resolveRoot(root: string): string {
  const expand = (written: string, ...groups: unknown[]): string => {
    const name = String(groups.find((group) => typeof group === 'string'))
    const value = name === 'DSH_HOME' ? inHarnessHome() : name === 'HOME' ? homedir() : process.env[name]
    // Left as it is, it would put the root in whatever directory the harness was started from.
    if (!value && root.startsWith(written))
      throw invalidValue('root', `starts with ${written}, which is not set`)
    return value || written
  }
  return resolveUserPath(root.replace(VARIABLE, expand))
}

/** A path under the harness home, found as the harness finds it. */
export function inHarnessHome(...segments: string[]): string {
  const { DSH_HOME } = process.env
  return join(resolveUserPath(DSH_HOME?.trim() ? DSH_HOME : '~/.dsh'), ...segments)
}

/** The root that cordis.patch.yml sets. */
export function bundleRoot(): string {
  return inHarnessHome('spill')
}

/** A patch replaces a row's whole `config`, and one that leaves `root` out must not move the bundle's spills. */
export function defaultRootOf(rowId: string | undefined): string | undefined {
  return rowId === 'spill-native' ? bundleRoot() : undefined
}

export function tempDir(): string {
  return resolve(tmpdir())
}

/**
 * pi gives a result to its extensions in this order: those of the command line, the project's, the user's, the
 * project's packages, and the user's packages. Ours is one of the last kind.
 */

import { statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { resolveUserPath } from '../../paths.ts'
import { entriesOf, OURS, readJson, readText } from '../config.ts'

export type Package = string | { source: string }

interface Settings {
  extensions: string[]
  packages: Package[]
}

/** An import of anything but Node's modules and pi's own. */
const FOREIGN_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"`](?!node:|@earendil-works\/|typebox)/

export function piDir(): string {
  return resolveUserPath(process.env.PI_CODING_AGENT_DIR || '~/.pi/agent')
}

export function isOurs(entry: Package): boolean {
  return pathOf(entry, piDir()) === join(piDir(), OURS)
}

/** The extensions that may see a result before ours does, for pi started in `project` with `argv`. */
export function extensionsAhead(project: string, argv: string[] = []): string[] {
  const given = argv.filter((_, index) => ['-e', '--extension'].includes(argv[index - 1] ?? ''))
  const configured = [join(project, '.pi'), piDir()].flatMap((dir) => {
    const { extensions = [], packages = [] } = readJson<Settings>(join(dir, 'settings.json'))
    const ours = dir === piDir() ? packages.findIndex(isOurs) : -1
    // An entry that starts with ! or - turns an extension off.
    const listed = [
      ...extensions.filter((entry) => !/^[!-]/.test(entry)),
      ...(ours < 0 ? packages : packages.slice(0, ours)),
    ]
    const found = entriesOf(join(dir, 'extensions')).filter((path) => !path.match(/\.(md|json|txt)$/))
    return [...found, ...listed.map((entry) => pathOf(entry, dir))]
  })
  return [...given.map((entry) => pathOf(entry, project)), ...configured].filter(mayHandleResults)
}

/** A source such as `npm:name` stays as it is. */
function pathOf(entry: Package, base: string): string {
  const source = typeof entry === 'string' ? entry : entry.source
  if (/^\w{2,}:/.test(source)) return source
  return source.startsWith('~') ? resolveUserPath(source) : resolve(base, source)
}

/** Only a file that stands alone and never names the event is known not to. */
function mayHandleResults(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return true
  const source = readText(path)
  return source.includes('tool_result') || FOREIGN_IMPORT.test(source)
}

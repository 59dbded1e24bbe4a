/** What `setup` and `doctor` know of an agent. */

import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { OURS } from '../../agents/config.ts'
import type { Options } from '../arguments.ts'
import type { Changes } from './changes.ts'

export interface Agent {
  name: string
  /** Its command. */
  program: string
  /** The user's configuration directory. */
  dir(): string
  /** Whether the agent's own settings name us. */
  isListed(): boolean
  /** It reads the agent's settings before it changes anything, so that damaged ones stop it early. */
  install(changes: Changes, options: Options): Promise<void>
  remove(changes: Changes, options: Options): Promise<void>
  /** Why the model would not get the digest in `project`. */
  check(project: string): Problem[]
}

export interface Problem {
  message: string
  remedy: string
  /** Nothing is broken: ours gives way to a plugin that might redact. */
  givesWay?: boolean
}

/** The files outside our folder that its stubs need. */
export interface Origin {
  needs: string[]
}

/** Our folder holds only stubs that call this package, so that the agent still starts once the package is gone. */
export function folderOf(agent: Agent): string {
  return join(agent.dir(), OURS)
}

export function originFile(agent: Agent): string {
  return join(folderOf(agent), 'origin.json')
}

export function adapterOf(agent: Agent): URL {
  return new URL(`../../agents/${agent.name}/adapter.js`, import.meta.url)
}

/** Notes for `doctor` what the stubs need: the adapter, and `more`. */
export function writeOrigin(changes: Changes, agent: Agent, ...more: string[]): void {
  changes.write(originFile(agent), { needs: [fileURLToPath(adapterOf(agent)), ...more] } satisfies Origin)
}

/** Writes a package for an agent that loads its plugins into its own process. */
export function writePackage(changes: Changes, agent: Agent, manifest: object): void {
  const stub = `// Written by ${OURS} setup. If the adapter cannot be loaded, the agent goes on without it.
export default (host) => import(${JSON.stringify(adapterOf(agent))}).then((adapter) => adapter.default(host)).catch(() => ({}))
`
  changes.write(join(folderOf(agent), 'package.json'), {
    name: OURS,
    private: true,
    type: 'module',
    ...manifest,
  })
  changes.write(join(folderOf(agent), 'index.js'), stub)
  writeOrigin(changes, agent)
}

export function setUpAgain(agent: Agent): string {
  return `run ${OURS} setup ${agent.name}`
}

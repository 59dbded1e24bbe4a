/** Claude Code's settings, and the hooks that they and its plugins declare. */

import { existsSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { resolveUserPath } from '../../paths.ts'
import { entriesOf, OURS, readJson } from '../config.ts'

export const PLUGIN_ID = `${OURS}@${OURS}`

/** By event. A manifest may wrap them in `hooks`, as a file does. */
type Hooks = { PostToolUse?: { matcher?: string }[]; hooks?: Hooks }

/** A settings file, or a plugin's hooks.json. The hooks of its `modules` are code, and could be anything. */
type HooksFile = { hooks: Hooks; modules: string[] }

/** A plugin's manifest, or its entry in a marketplace. A string is the path of a file of hooks. */
type Manifest = { name: string; source: unknown; hooks: Hooks | string | (Hooks | string)[] }

export interface Settings {
  env: Record<string, string>
  enabledPlugins: Record<string, boolean>
  disableAllHooks: boolean
  allowManagedHooksOnly: boolean
  bashOutputMaxChars: number
}

const MANAGED_DIRS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: String.raw`C:\Program Files\ClaudeCode`,
}

export function claudeDir(): string {
  return resolveUserPath(process.env.CLAUDE_CONFIG_DIR || '~/.claude')
}

/** What is in force in `project`. */
export function settingsOf(project: string): Partial<Settings> {
  return settingsFiles(project)
    .map((file) => readJson<Settings>(file))
    .reduce((below, above) => ({
      ...below,
      ...above,
      env: { ...below.env, ...above.env },
      enabledPlugins: { ...below.enabledPlugins, ...above.enabledPlugins },
    }))
}

export function installedPlugins(): Record<string, { installPath: string }[]> {
  const file = join(pluginsDir(), 'installed_plugins.json')
  return readJson<{ plugins: Record<string, { installPath: string }[]> }>(file).plugins ?? {}
}

export function marketplaces(): Partial<Record<string, { installLocation: string }>> {
  return readJson(join(pluginsDir(), 'known_marketplaces.json'))
}

/** The settings files and plugins, but for ours, with a `PostToolUse` hook that could match Bash. */
export function otherHooks(project: string): string[] {
  const { enabledPlugins = {} } = settingsOf(project)
  const installed = Object.entries(installedPlugins())
  const ids = new Set([...installed.map(([id]) => id), ...Object.keys(enabledPlugins)])
  const unlisted = [
    ...[claudeDir(), join(project, '.claude')].flatMap((dir) => entriesOf(join(dir, 'skills'))),
    ...(process.env.CLAUDE_CODE_PLUGIN_DIRS?.split(delimiter) ?? []),
  ]
  return [
    ...settingsFiles(project).filter(fileHasHook),
    ...[...ids].filter((id) => id !== PLUGIN_ID && enabledPlugins[id] !== false && listedPluginHasHook(id)),
    ...unlisted.filter((dir) => pluginHasHook(dir)),
  ]
}

/** Each overrides those before it. */
function settingsFiles(project: string): string[] {
  const managed = MANAGED_DIRS[process.platform] ?? '/etc/claude-code'
  const files = [
    join(claudeDir(), 'settings.json'),
    join(project, '.claude', 'settings.json'),
    ...[repositoryOf(project), project].map((dir) => join(dir, '.claude', 'settings.local.json')),
    join(managed, 'managed-settings.json'),
    ...entriesOf(join(managed, 'managed-settings.d')).filter((file) => file.endsWith('.json')),
    join(claudeDir(), 'remote-settings.json'),
  ]
  return [...new Set(files)]
}

function repositoryOf(project: string): string {
  for (let dir = project; dir !== dirname(dir); dir = dirname(dir))
    if (existsSync(join(dir, '.git'))) return dir
  return project
}

function pluginsDir(): string {
  return process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(claudeDir(), 'plugins')
}

/** A plugin loads from its installed copy or, if its marketplace is a local folder, from there. */
function listedPluginHasHook(id: string): boolean {
  const [name, market = ''] = id.split('@')
  const location = marketplaces()[market]?.installLocation
  const catalogue = location && join(location, '.claude-plugin', 'marketplace.json')
  const entries = catalogue ? readJson<{ plugins: Manifest[] }>(catalogue).plugins : []
  const entry = entries?.find((each) => each.name === name)
  const copies = (installedPlugins()[id] ?? []).map(({ installPath }) => installPath)
  const inPlace = location && typeof entry?.source === 'string' ? [resolve(location, entry.source)] : []
  return [...copies, ...inPlace].some((dir) => pluginHasHook(dir, entry))
}

function pluginHasHook(dir: string, entry?: Manifest): boolean {
  const manifest = readJson<Manifest>(join(dir, '.claude-plugin', 'plugin.json'))
  return ['hooks/hooks.json', manifest.hooks ?? [], entry?.hooks ?? []]
    .flat()
    .some((hooks) =>
      typeof hooks === 'string' ? fileHasHook(resolve(dir, hooks)) : matchesBash(hooks.hooks ?? hooks),
    )
}

function fileHasHook(file: string): boolean {
  const { hooks = {}, modules = [] } = readJson<HooksFile>(file)
  return modules.length > 0 || matchesBash(hooks)
}

/** A matcher is `*`, a list of names or a regular expression. */
function matchesBash({ PostToolUse = [] }: Hooks): boolean {
  return PostToolUse.some(
    ({ matcher }) => !matcher || /^\*$|bash/i.test(matcher) || new RegExp(matcher).test('Bash'),
  )
}

import { join } from 'node:path'
import {
  claudeDir,
  installedPlugins,
  marketplaces,
  otherHooks,
  PLUGIN_ID,
  settingsOf,
} from '../../agents/claude-code/settings.ts'
import { OURS } from '../../agents/config.ts'
import { adapterOf, folderOf, setUpAgain, writeOrigin, type Agent, type Problem } from './agent.ts'
import type { Changes } from './changes.ts'
import * as prefix from './shell-prefix.ts'

const DESCRIPTION = 'Shows the digest of a long command output, and saves all of it'

/** It runs after every command, so it is CommonJS and loads nothing for a short result. */
const stub =
  (): string => `// Written by ${OURS} setup. If the adapter fails, Claude Code's own result stands.
const input = require('node:fs').readFileSync(0, 'utf8')
if (input.includes('"persistedOutputPath"'))
  import(${JSON.stringify(adapterOf(claudeCode))}).then((adapter) => adapter.default(input)).catch(() => {})
`

export const claudeCode: Agent = {
  name: 'claude-code',
  program: 'claude',
  dir: claudeDir,
  isListed: () => PLUGIN_ID in installedPlugins() || prefix.isOn(),

  async install(changes, options) {
    const withPrefix = prefix.isOn() || options['shell-prefix'] === true
    if (options['shell-prefix']) prefix.assertPossible()
    if (withPrefix) prefix.writeScript(changes)
    writePlugin(changes, withPrefix)
    if (!(PLUGIN_ID in installedPlugins())) {
      await changes.run('claude', 'plugin', 'marketplace', 'add', folderOf(claudeCode))
      await changes.run('claude', 'plugin', 'install', PLUGIN_ID)
    }
    if (withPrefix) prefix.turnOn(changes)
  },

  async remove(changes, options) {
    const hadPrefix = prefix.isOn()
    if (hadPrefix) prefix.turnOff(changes)
    if (options['shell-prefix']) return hadPrefix ? writePlugin(changes, false) : undefined
    // Removing a marketplace uninstalls its plugins.
    if (OURS in marketplaces()) await changes.run('claude', 'plugin', 'marketplace', 'remove', OURS)
    changes.remove(folderOf(claudeCode))
  },

  check(project) {
    const { enabledPlugins, disableAllHooks, allowManagedHooksOnly } = settingsOf(project)
    const problems: Problem[] = otherHooks(project).map((source) => ({
      message: `ours does nothing, since ${source} has a PostToolUse hook for Bash, which might redact results`,
      remedy:
        'narrow its matcher if it is not meant for Bash; hooks have no order, so the two cannot both run',
      givesWay: true,
    }))
    if (!(PLUGIN_ID in installedPlugins()))
      problems.push({ message: 'the plugin is not installed', remedy: setUpAgain(claudeCode) })
    else if (!enabledPlugins?.[PLUGIN_ID])
      problems.push({ message: 'the plugin is disabled', remedy: `run claude plugin enable ${PLUGIN_ID}` })
    if (disableAllHooks || allowManagedHooksOnly) {
      const setting = disableAllHooks ? 'disableAllHooks' : 'allowManagedHooksOnly'
      problems.push({
        message: `${setting} turns our hook off`,
        remedy: "take it out of Claude Code's settings",
      })
    }
    return [...problems, ...prefix.check(project)]
  },
}

/** The folder is a marketplace with one plugin, which Claude Code loads in place. */
function writePlugin(changes: Changes, withPrefix: boolean): void {
  const inFolder = (...path: string[]): string => join(folderOf(claudeCode), ...path)
  const hook = (command: string, ...args: string[]): object => ({ type: 'command', command, args })
  const notes = (event: string): object[] => (withPrefix ? [hook(prefix.scriptFile(), '--note', event)] : [])
  const hooks = {
    PostToolUse: [
      { matcher: 'Bash', hooks: [hook(process.execPath, inFolder('hook.cjs')), ...notes('PostToolUse')] },
    ],
    ...(withPrefix && {
      PreToolUse: [{ matcher: 'Bash', hooks: notes('PreToolUse') }],
      SessionEnd: [{ hooks: notes('SessionEnd') }],
    }),
  }
  const plugin = { name: OURS, description: DESCRIPTION }
  changes.write(inFolder('.claude-plugin', 'plugin.json'), plugin)
  changes.write(inFolder('.claude-plugin', 'marketplace.json'), {
    name: OURS,
    owner: { name: OURS },
    plugins: [{ ...plugin, source: './' }],
  })
  changes.write(inFolder('hook.cjs'), stub())
  changes.write(inFolder('hooks', 'hooks.json'), { hooks })
  writeOrigin(changes, claudeCode, process.execPath)
}

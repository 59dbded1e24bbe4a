/** Installs the shell prefix, which reaches the commands that fail in Claude Code. */

import { existsSync, mkdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { claudeDir, settingsOf, type Settings } from '../../agents/claude-code/settings.ts'
import { OURS, readJson, readText } from '../../agents/config.ts'
import { print } from '../output.ts'
import type { Problem } from './agent.ts'
import type { Changes } from './changes.ts'
import { without, withValue } from './json-edits.ts'

const VARIABLE = 'CLAUDE_CODE_SHELL_PREFIX'

const inPackage = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url))
const settingsFile = (): string => join(claudeDir(), 'settings.json')
const userEnv = (): Settings['env'] => readJson<Settings>(settingsFile()).env ?? {}

/** It is outside our folder, since it has to outlast it. */
export function scriptFile(): string {
  return join(claudeDir(), `${OURS}-prefix.sh`)
}

export function isOn(): boolean {
  return userEnv()[VARIABLE] === scriptFile()
}

export function assertPossible(): void {
  const theirs = [userEnv(), process.env]
    .map((env) => env[VARIABLE])
    .find((value) => value && value !== scriptFile())
  const refuse = (reason: string): never => {
    throw new Error(`${reason}, so nothing was changed. Run setup without --shell-prefix`)
  }
  if (theirs) refuse(`${VARIABLE} is already set to ${theirs}`)
  if (process.platform !== 'linux') refuse('the shell prefix works only on Linux')
  if (scriptFile().includes(' -')) refuse(`Claude Code would take the " -" in ${scriptFile()} for an option`)
}

export function writeScript(changes: Changes): void {
  const paths: Record<string, string> = {
    '@NODE@': process.execPath,
    '@ENTRY@': inPackage('dist/agents/claude-code/failure.js'),
    '@NOTES@': join(claudeDir(), OURS, 'notes'),
  }
  const template = readText(inPackage('plugin/agents/claude-code/prefix.sh'))
  const quoted = (name: string): string => `'${paths[name]!.replaceAll("'", String.raw`'\''`)}'`
  mkdirSync(paths['@NOTES@']!, { recursive: true, mode: 0o700 })
  // dash drops exported functions and variables with names such as a.b. With -p, bash passes them on unread.
  const shell = existsSync('/bin/bash') ? '/bin/bash -p' : '/bin/sh'
  changes.write(scriptFile(), template.replace('/bin/sh', shell).replace(/@[A-Z]+@/g, quoted), 0o700)
}

export function turnOn(changes: Changes): void {
  changes.edit(settingsFile(), `Set ${VARIABLE}`, (text) =>
    isOn() ? text : withValue(text, ['env', VARIABLE], scriptFile()),
  )
}

export function turnOff(changes: Changes): void {
  const path = Object.keys(userEnv()).length === 1 ? ['env'] : ['env', VARIABLE]
  changes.edit(settingsFile(), `Unset ${VARIABLE}`, (text) => without(text, path))
  print([
    `Kept ${scriptFile()}, since sessions that are running still need it. Delete it once they have ended.`,
  ])
}

export function check(project: string): Problem[] {
  if (!isOn()) return []
  const inForce = settingsOf(project).env?.[VARIABLE]
  if (inForce !== scriptFile())
    return [
      {
        message: `the shell prefix is overridden by "${inForce}"`,
        remedy: `take ${VARIABLE} out of the other settings file`,
      },
    ]
  if (existsSync(inForce) && statSync(inForce).mode & 0o100) return []
  return [
    {
      message: `every command fails, since ${inForce} cannot be run`,
      remedy: `run ${OURS} setup claude-code`,
    },
  ]
}

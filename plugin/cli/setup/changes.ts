/** The changes that `setup` makes. Each is said as it is made, and one that is not needed is not made. */

import fs from 'node:fs'
import { dirname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { readJson, readText } from '../../agents/config.ts'
import { print } from '../output.ts'
import { without, withValue } from './json-edits.ts'
import { findProgram, runProgram } from './program.ts'

/** The list of plugins in an agent's settings. */
export interface PluginList<Entry> {
  file: string
  key: string
  isOurs(entry: Entry): boolean
}

/** Where ours stands in the list, or -1. */
export function placeIn<Entry>(list: PluginList<Entry>): number {
  return entriesIn(list).findIndex(list.isOurs)
}

function entriesIn<Entry>({ file, key }: PluginList<Entry>): Entry[] {
  const entries = readJson<Record<string, Entry[]>>(file)[key] ?? []
  if (!Array.isArray(entries)) throw new Error(`"${key}" in ${file} is not a list`)
  return entries
}

export class Changes {
  count = 0

  /** An object is written as JSON. */
  write(file: string, content: string | object, mode?: number): void {
    const text = typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`
    if (replace(file, text, mode)) this.made(`Wrote ${file}`)
  }

  edit(file: string, what: string, edit: (text: string) => string): void {
    if (replace(file, edit(readText(file)))) this.made(`${what} in ${file}`)
  }

  remove(path: string): void {
    if (!fs.existsSync(path)) return
    fs.rmSync(path, { recursive: true })
    this.made(`Removed ${path}`)
  }

  async run(program: string, ...args: string[]): Promise<void> {
    const [path, command] = [findProgram(program), [program, ...args].join(' ')]
    if (!path) throw new Error(`${program} is not on the PATH, and is needed to run: ${command}`)
    await runProgram(path, args).catch(({ stdout = '', stderr = '', code, signal }) => {
      const said = stripVTControlCharacters(`${stdout} ${stderr}`).replace(/\s+/g, ' ').trim()
      throw new Error(`${command} failed with ${signal ?? code}: ${said}`)
    })
    this.made(`Ran ${command}`)
  }

  /** Moves ours to the front of the list, or adds `entry` there, so that the others see the digest and can redact it. */
  putFirst<Entry>(list: PluginList<Entry>, entry: Entry): void {
    const place = placeIn(list)
    if (place === 0) return
    this.edit(list.file, `Put ours first in "${list.key}"`, (text) =>
      withValue(
        place < 0 ? text : without(text, [list.key, place]),
        [list.key, 0],
        entriesIn(list)[place] ?? entry,
      ),
    )
  }

  takeOut<Entry>(list: PluginList<Entry>): void {
    const place = placeIn(list)
    const path = entriesIn(list).length === 1 ? [list.key] : [list.key, place]
    if (place >= 0) this.edit(list.file, `Took ours out of "${list.key}"`, (text) => without(text, path))
  }

  private made(change: string): void {
    this.count++
    print([change])
  }
}

/** A running agent never reads half a file. A link stays a link, and the mode is kept. False if nothing differs. */
function replace(file: string, text: string, mode?: number): boolean {
  const old = fs.statSync(file, { throwIfNoEntry: false })
  if (old && readText(file) === text && (!mode || (old.mode & 0o777) === mode)) return false
  const target = old ? fs.realpathSync(file) : file
  const draft = `${target}.${process.pid}.tmp`
  fs.mkdirSync(dirname(target), { recursive: true })
  try {
    fs.writeFileSync(draft, text, { mode: mode ?? old?.mode })
    fs.renameSync(draft, target)
  } finally {
    fs.rmSync(draft, { force: true })
  }
  return true
}

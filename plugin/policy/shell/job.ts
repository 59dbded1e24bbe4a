/**
 * A read of a job. Only its text names the files, and a command can print the same. So a file is read only
 * if it has the shell's form of path, is no other command's, and holds a full window of what is shown.
 */

import { statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { openShellFile, type ShellFile } from '#native'
import { tempDir } from '../../paths.ts'
import { Cursor, locate } from './cursor.ts'
import { joined, lostLine, STDERR, type ShellOutput, type Stream, type StreamName } from './streams.ts'

const NOTICE = '[some output was dropped from memory; full output: '
const AFTER_NOTICE = /^([^\n]*)\]((?:\n\[sandbox: [^\n]*)*)\n?$/
const NAMES = ['stdout', 'stderr'] as const

/** A command can print `[stderr]` too. So many of them are tried as the shell's, from each end. */
const MAX_DIVISIONS = 8

export interface Read {
  /** Unique in this process. */
  job: string
  text: string
  isLast: boolean
  /** The tool's value, with another text. */
  valueWith(text: string): unknown
}

export interface Memory {
  /** How much of a stream the shell keeps. */
  windowBytes: number
  /** Later harnesses gather several windows between two reads, with gaps between them. */
  isRing: boolean
}

type Division = Record<StreamName, string>

/** A file that the text names, and its size at the time of the read. */
interface Named {
  path: string
  size: number
}

export class Jobs {
  private readonly cursors = new Map<string, Record<StreamName, Cursor>>()
  private readonly owners = new Map<string, string>()
  /** The shell's temp directory, once a result's value has shown that. */
  private dir: string | undefined

  /** Notes a file that is a foreground command's, and so no job's. */
  exclude(path: string): void {
    this.dir = dirname(path)
    this.owners.set(basename(path), '')
  }

  /** It must hear of every read. It gives nothing unless output was dropped. */
  async outputOf(read: Read, memory: Memory): Promise<ShellOutput | undefined> {
    const cursors = this.cursors.get(read.job) ?? { stdout: new Cursor(), stderr: new Cursor() }
    if (read.isLast) this.cursors.delete(read.job)
    else this.cursors.set(read.job, cursors)

    const noticeAt = read.text.lastIndexOf(`\n${NOTICE}`) + 1
    const [, listed = '', after] = AFTER_NOTICE.exec(read.text.slice(noticeAt + NOTICE.length)) ?? []
    const fills = (text: string): boolean => fillsWindow(text, memory)
    const ways = divisions(read.text.slice(0, noticeAt)).filter(
      (way) => memory.isRing || fills(way.stdout) || fills(way.stderr),
    )
    if (noticeAt === 0 || after === undefined || ways.length === 0) {
      const candidates = divisions(read.text)
      for (const name of NAMES) cursors[name].pass(candidates.map((way) => way[name]))
      return undefined
    }

    const named = {
      stdout: this.named('stdout', listed, read.job),
      stderr: this.named('stderr', listed, read.job),
    }
    const { way, ends } = await bestDivision(ways, named, memory)
    const streamOf = async (name: StreamName): Promise<Stream> => {
      const [shown, end, path] = [way[name], ends[name], named[name]?.path]
      if (end !== undefined && path !== undefined) {
        this.owners.set(basename(path), read.job)
        return { parts: [await withFile(path, (file) => cursors[name].take(file, end))] }
      }
      cursors[name].pass([shown])
      const isListed = listed.includes(`${name}.log`)
      const isOnlySuspect = name === 'stdout' && ends.stderr === undefined
      if (!fills(shown) && !(memory.isRing && (isListed || isOnlySuspect))) return { parts: [shown] }
      const isLost = !isListed && (listed === '(unavailable)' || Object.keys(ends).length > 0)
      return isLost ? { parts: [lostLine(name), shown], lack: 'lost' } : { parts: [shown], lack: 'elsewhere' }
    }
    const [stdout, stderr] = await Promise.all([streamOf('stdout'), streamOf('stderr')])
    const keepsNotice = stdout.lack === 'elsewhere' || stderr.lack === 'elsewhere'
    const replaces = read.text.slice(0, keepsNotice ? noticeAt : noticeAt + `${NOTICE}${listed}]`.length)
    const rest = read.text.slice(replaces.length).replace(/^\n/, '')
    return {
      stdout,
      stderr,
      replaces,
      valueWith: (out, errors) => read.valueWith(joined([out], [errors], rest).join('')),
    }
  }

  private named(name: StreamName, listed: string, job: string): Named | undefined {
    const ending = new RegExp(
      String.raw`(dsh-subprocess-\w{6})[\\/](dsh-subprocess-${process.pid}-\d+-[\da-f]{12}-${name}\.log)(?:, |$)`,
    )
    const [, dirName, fileName] = ending.exec(listed) ?? []
    if (!dirName || !fileName || (this.owners.get(fileName) ?? job) !== job) return undefined
    if (this.dir !== undefined && basename(this.dir) !== dirName) return undefined
    // Built anew, so that nothing else of what was printed decides where it leads.
    const path = join(this.dir ?? join(tempDir(), dirName), fileName)
    // The shell appends on this thread, so only a look in the same turn tells where the read stopped.
    const size = statSync(path, { throwIfNoEntry: false })?.size
    return size === undefined ? undefined : { path, size }
  }
}

/** The division that the files bear out best, and where it ends in each. */
async function bestDivision(
  ways: Division[],
  named: Partial<Record<StreamName, Named>>,
  memory: Memory,
): Promise<{ way: Division; ends: Partial<Record<StreamName, number>> }> {
  const tried = []
  for (const way of ways) {
    const ends: Partial<Record<StreamName, number>> = {}
    for (const name of NAMES) {
      const file = named[name]
      if (!file || !fillsWindow(way[name], memory)) continue
      const end = await withFile(file.path, (opened) =>
        locate(opened, file.size, way[name], memory.windowBytes),
      ).catch(() => undefined)
      if (end !== undefined) ends[name] = end
    }
    tried.push({ way, ends })
    if (NAMES.every((name) => !named[name] || name in ends)) break
  }
  return tried.reduce((best, each) =>
    Object.keys(each.ends).length > Object.keys(best.ends).length ? each : best,
  )
}

async function withFile<T>(path: string, use: (file: ShellFile) => Promise<T>): Promise<T> {
  const file = await openShellFile(path)
  return use(file).finally(() => file.close())
}

/** The ways to read `body` as stdout and stderr. The likeliest comes first, and "all is stdout" last. */
function divisions(body: string): Division[] {
  const starts = [...body.matchAll(/(?<=^|\n)\[stderr\]\n/g)].map(({ index }) => index)
  starts.splice(MAX_DIVISIONS, Math.max(0, starts.length - 2 * MAX_DIVISIONS))
  const divided = starts.map((at) => ({ stdout: body.slice(0, at), stderr: body.slice(at + STDERR.length) }))
  return [...divided, { stdout: body, stderr: '' }]
}

/** Each U+FFFD stands for one to three bytes, and the shell may have added a newline. */
function fillsWindow(shown: string, { windowBytes, isRing }: Memory): boolean {
  const bytes = Buffer.byteLength(shown)
  return bytes >= windowBytes && (isRing || bytes - 2 * (shown.split('\ufffd').length - 1) <= windowBytes + 1)
}

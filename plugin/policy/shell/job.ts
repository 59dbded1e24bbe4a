/**
 * A result of `job_output`. Only its text names the files, and a command can print the same. So a file is
 * read only if it has the shell's form of path, and holds a full window of the very output that is shown.
 */

import { basename, join } from 'node:path'
import { tempDir } from '../../paths.ts'
import { close, cutStream, isLost, STDERR, type ShellOutput, type Stream } from './streams.ts'

const NOTICE = '[some output was dropped from memory; full output: '
const AFTER_NOTICE = /^([^\n]*)\]\n((?:\[sandbox: [^\n]*\n)*\[status: [^\n]*)$/

/** A command can print `[stderr]` too. So many of them are tried as the shell's, from each end. */
const MAX_DIVISIONS = 8

export interface Shell {
  /** How much of a stream it keeps in memory. */
  windowBytes: number
  /** Its temp directory, once a result's value has shown that. */
  dir: string | undefined
}

export async function jobOutput(text: string, shell: Shell): Promise<ShellOutput | undefined> {
  const noticeAt = text.lastIndexOf(`\n${NOTICE}`)
  const [, paths = '', markers] = AFTER_NOTICE.exec(text.slice(noticeAt + 1 + NOTICE.length)) ?? []
  if (noticeAt < 0 || markers === undefined) return undefined

  const streamOf = async (tail: string, name: string): Promise<Stream> =>
    fillsWindow(tail, shell) ? cutStream(tail, pathOf(name, paths, shell)) : { tail, isCut: false }
  let withLoss: ShellOutput | undefined
  for (const [out, errors] of divisions(text.slice(0, noticeAt + 1))) {
    if (![out, errors].some((tail) => fillsWindow(tail, shell))) continue
    const [stdout, stderr] = await Promise.all([streamOf(out, 'stdout'), streamOf(errors, 'stderr')])
    const output = { stdout, stderr, markers }
    if (withLoss && (stdout.file ?? stderr.file)) close(withLoss)
    if (!isLost(stdout) && !isLost(stderr)) return output
    if (!withLoss || (stdout.file ?? stderr.file)) withLoss = output
  }
  return withLoss
}

/** The ways to read `body` as stdout and stderr, the longest stdout first. */
function divisions(body: string): [string, string][] {
  const starts = [...body.matchAll(/(?<=^|\n)\[stderr\]\n/g)].map(({ index }) => index)
  starts.splice(MAX_DIVISIONS, Math.max(0, starts.length - 2 * MAX_DIVISIONS))
  const divided = starts.map((at): [string, string] => [body.slice(0, at), body.slice(at + STDERR.length)])
  return [[body, ''], ...divided.reverse()]
}

/** Each U+FFFD stands for one to three bytes, and the shell may have added a newline. */
function fillsWindow(tail: string, { windowBytes }: Shell): boolean {
  const bytes = Buffer.byteLength(tail)
  return bytes >= windowBytes && bytes - 2 * (tail.split('\ufffd').length - 1) <= windowBytes + 1
}

function pathOf(stream: string, listed: string, { dir }: Shell): string | undefined {
  const ending = new RegExp(
    String.raw`(dsh-subprocess-\w{6})[\\/](dsh-subprocess-${process.pid}-\d+-[\da-f]{12}-${stream}\.log)(?:, |$)`,
  )
  const [, dirName, name] = ending.exec(listed) ?? []
  if (!dirName || !name) return undefined
  // Built anew, so that nothing else of what was printed decides where it leads.
  return dir === undefined
    ? join(tempDir(), dirName, name)
    : basename(dir) === dirName
      ? join(dir, name)
      : undefined
}

/** The shell's two streams, and how it joins them into a result. */

import { openShellFile, type ShellFile } from '#native'

export type Part = string | ShellFile

export interface Stream {
  /** What the shell kept in memory. */
  tail: string
  isCut: boolean
  /** All of a stream that was cut, unless that is lost. */
  file?: ShellFile
}

export interface ShellOutput {
  stdout: Stream
  stderr: Stream
  /** The lines after both, such as the exit code. */
  markers: string
}

export const STDERR = '[stderr]\n'

export function isLost({ isCut, file }: Stream): boolean {
  return isCut && !file
}

/** The result as the shell would have rendered it uncut, as far as that can be had. */
export function partsOf({ stdout, stderr, markers }: ShellOutput): Part[] {
  const errors = streamParts('stderr', stderr)
  const sections = [
    streamParts('stdout', stdout),
    errors.length > 0 ? [STDERR, ...errors] : [],
    markers ? [markers] : [],
  ]
  return sections.reduce((parts, section) => {
    const last = parts.at(-1) ?? '\n'
    const endsLine = typeof last === 'string' ? last.endsWith('\n') : last.endsInNewline
    return [...parts, ...(endsLine || section.length === 0 ? [] : ['\n']), ...section]
  })
}

function streamParts(name: string, stream: Stream): Part[] {
  if (isLost(stream)) return [`[the beginning of ${name} is lost; only its end was kept]\n`, stream.tail]
  return stream.file ? [stream.file] : stream.tail ? [stream.tail] : []
}

export function withoutFiles({ stdout, stderr, markers }: ShellOutput): ShellOutput {
  return { stdout: { ...stdout, file: undefined }, stderr: { ...stderr, file: undefined }, markers }
}

export function close({ stdout, stderr }: ShellOutput): void {
  stdout.file?.close()
  stderr.file?.close()
}

/** A stream that was cut. It has its file only if that can be read, and holds what the shell showed of it. */
export async function cutStream(tail: string, path: string | undefined): Promise<Stream> {
  const file = path === undefined ? undefined : await openShellFile(path).catch(() => undefined)
  // The tail may start or end inside a character, and the shell may have ended its last line.
  if (await file?.includes(tail.slice(3, -2).replace(/^\p{Cs}|\p{Cs}$/gu, '')).catch(() => false))
    return { tail, isCut: true, file }
  file?.close()
  return { tail, isCut: true }
}

export async function textsOf(parts: Part[]): Promise<string[]> {
  return Promise.all(parts.map((part) => (typeof part === 'string' ? part : part.text())))
}

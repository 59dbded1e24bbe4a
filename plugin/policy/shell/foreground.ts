/** A result of `bash` or `pwsh`. Its value names the files, and a command cannot forge that. */

import { cutStream, STDERR, type ShellOutput, type Stream } from './streams.ts'

interface Collected {
  text: string
  truncated: boolean
  spillPath?: string
}

export interface Foreground {
  kind: 'foreground'
  stdout: Collected
  stderr: Collected
}

export function isCutForeground(value: unknown): value is Foreground {
  const { kind, stdout, stderr } = Object(value) as Partial<Foreground>
  return kind === 'foreground' && !!stdout && !!stderr && (stdout.truncated || stderr.truncated)
}

/** Nothing unless `text` is what the shell renders for `value`. */
export async function foregroundOutput(value: Foreground, text: string): Promise<ShellOutput | undefined> {
  const [out, errors] = [rendered(value.stdout), rendered(value.stderr)]
  const body = errors ? `${out}${out === '' || out.endsWith('\n') ? '' : '\n'}${STDERR}${errors}` : out
  if (!text.startsWith(body)) return undefined
  const [stdout, stderr] = await Promise.all([streamOf(value.stdout), streamOf(value.stderr)])
  return { stdout, stderr, markers: text.slice(body.length).replace(/^\n/, '') }
}

function rendered({ text, truncated, spillPath = '(unavailable)' }: Collected): string {
  return truncated ? `${text}\n[output truncated; full output: ${spillPath}]` : text
}

async function streamOf({ text, truncated, spillPath }: Collected): Promise<Stream> {
  return truncated ? cutStream(text, spillPath) : { tail: text, isCut: false }
}

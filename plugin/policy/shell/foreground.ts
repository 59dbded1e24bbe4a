/** A result of `bash` or `pwsh`. Its value names the files, and a command cannot forge that. */

import { openShellFile } from '#native'
import { joined, lostLine, type ShellOutput, type Stream, type StreamName } from './streams.ts'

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

export function isForeground(value: unknown): value is Foreground {
  const { kind, stdout, stderr } = Object(value) as Partial<Foreground>
  return kind === 'foreground' && typeof stdout?.text === 'string' && typeof stderr?.text === 'string'
}

/** Nothing unless a stream was cut. */
export async function foregroundOutput(value: Foreground): Promise<ShellOutput | undefined> {
  if (!value.stdout.truncated && !value.stderr.truncated) return undefined
  const [stdout, stderr] = await Promise.all([
    streamOf('stdout', value.stdout),
    streamOf('stderr', value.stderr),
  ])
  return {
    stdout,
    stderr,
    replaces: joined([rendered(value.stdout)], [rendered(value.stderr)]).join(''),
    valueWith: (out, errors) => ({
      ...value,
      stdout: { text: out, truncated: false },
      stderr: { text: errors, truncated: false },
    }),
  }
}

export function rendered({ text, truncated, spillPath = '(unavailable)' }: Collected): string {
  return truncated ? `${text}\n[output truncated; full output: ${spillPath}]` : text
}

async function streamOf(name: StreamName, collected: Collected): Promise<Stream> {
  const { text, truncated, spillPath } = collected
  if (!truncated) return { parts: [text] }
  if (spillPath === undefined) return { parts: [lostLine(name), text], lack: 'lost' }
  const file = await openShellFile(spillPath).catch(() => undefined)
  // What the shell kept may start inside a character.
  if (file && (await file.includes(text.replace(/^\ufffd{1,3}/, '')).catch(() => false)))
    return { parts: [file] }
  file?.close()
  return { parts: [rendered(collected)], lack: 'elsewhere' }
}

/** A result of `bash` or `pwsh`. Its value names the files, and a command cannot forge that. */

import { rendered, streamOf, type Collected } from './collected.ts'
import { joined, type ShellOutput } from './streams.ts'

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

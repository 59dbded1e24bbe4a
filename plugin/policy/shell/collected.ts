/** What the shell kept of one stream, and the way from that to the rest. */

import { openShellFile, type ShellFile } from '#native'
import { lostLine, type Stream, type StreamName } from './streams.ts'

export interface Collected {
  text: string
  truncated: boolean
  spillPath?: string
}

export function rendered({ text, truncated, spillPath = '(unavailable)' }: Collected): string {
  return truncated ? `${text}\n[output truncated; full output: ${spillPath}]` : text
}

/** The stream between two of its offsets. `collected` holds the end of that. */
export async function streamOf(
  name: StreamName,
  collected: Collected,
  start = 0,
  end = Infinity,
): Promise<Stream> {
  const { text, truncated, spillPath } = collected
  if (!truncated) return { parts: [text] }
  if (spillPath === undefined) return { parts: [lostLine(name), text], lack: 'lost' }
  const file = await withFile(spillPath, (whole) => whole.slice(start, end))
  // What the shell kept may start inside a character.
  if (file && (await file.includes(text.replace(/^\ufffd{1,3}/, '')).catch(() => false)))
    return { parts: [file] }
  file?.close()
  return { parts: [rendered(collected)], lack: 'elsewhere' }
}

/** Nothing if the file cannot be read, as with a remote shell. */
export async function withFile<T>(
  path: string,
  use: (file: ShellFile) => Promise<T>,
): Promise<T | undefined> {
  return openShellFile(path)
    .then((file) => use(file).finally(() => file.close()))
    .catch(() => undefined)
}

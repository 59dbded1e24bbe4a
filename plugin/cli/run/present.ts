/** What `run` says of an output that it has saved, or failed to. */

import { formatSize, isStdoutRedirected, rewriteRecord, type Passed } from '#native'
import { closingLines } from '../../notice.ts'
import { encodeRecord, type SpillRecord } from '../../record.ts'
import { resultOf } from '../../spill-content.ts'

export interface Presented {
  /** With its notice. Absent if the output is printed unchanged. */
  digest?: string
  /** For stderr. */
  note?: string
}

export interface Plan {
  record: SpillRecord
  maxSavedBytes: number
  /** The most that the digest may take. Absent if the output is printed unchanged. */
  digestBytes?: number
}

export async function present(
  passed: Passed,
  { record, maxSavedBytes, digestBytes }: Plan,
): Promise<Presented> {
  const { path, bytes, error } = passed
  const cut =
    path && bytes > maxSavedBytes
      ? `only the first ${formatSize(maxSavedBytes)} of ${formatSize(bytes)}`
      : undefined
  const where = `${cut ? `${cut} is` : 'the whole output is'} in ${path}`
  let note = error && `the output was not saved: ${error.message}`
  let digest

  if (digestBytes === undefined) note ??= `in case it is cut, ${where}`
  else {
    // One byte is left for the newline that ends it.
    const preview = { style: 'digest', maxBytes: Math.max(0, digestBytes - 1) } as const
    const closing = closingLines(record.exitCode, cut && `the file holds ${cut}`)
    try {
      digest = (await resultOf({ ...passed, path: path! }, { preview, closing })).text
      if (isStdoutRedirected()) note ??= `stdout holds a digest; ${where}`
    } catch {
      note = `--max-bytes is too small to name the file; ${where}`
    }
  }
  const shownBytes = digestBytes === undefined ? bytes : Buffer.byteLength(digest ?? '')
  if (path) await rewriteRecord(path, encodeRecord({ ...record, shownBytes })).catch(() => {})
  return { digest, note }
}

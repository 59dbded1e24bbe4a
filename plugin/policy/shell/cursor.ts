/** How far the reads of a job have got in one of its streams. The shell knows, but does not say. */

import type { ShellFile } from '#native'

/** What a read may have shown of the stream. */
interface Shown {
  bytes: number
  ending: string
}

const ENDING_CHARS = 200
/** A file is matched against a window of output in so many pieces, of which a few may span a gap. */
const PIECES = 8
const MAX_GAPS = 8

export class Cursor {
  private offset = 0
  /** The reads since `offset`, which named no file. Each has what it may have shown, the longest first. */
  private unplaced: Shown[][] = []

  /** Notes a read that dropped nothing. There are several `candidates` if it is unclear where stderr starts. */
  pass(candidates: string[]): void {
    if (candidates.every((text) => text === '')) return
    const shown = candidates.map((text) => ({
      bytes: Buffer.byteLength(text),
      // A slice would keep the whole text alive.
      ending: Buffer.from(text.slice(-ENDING_CHARS)).toString(),
    }))
    this.unplaced.push(shown.toSorted((a, b) => b.bytes - a.bytes))
  }

  /** What the file has between the last read and `end`, which is where this one stops. */
  async take(file: ShellFile, end: number): Promise<ShellFile> {
    const earlier = this.unplaced
    let start = this.offset
    ;[this.offset, this.unplaced] = [end, []]
    for (const candidates of earlier) start = await endOfRead(file, start, candidates)
    return file.slice(start, end)
  }
}

async function endOfRead(file: ShellFile, start: number, candidates: Shown[]): Promise<number> {
  for (const { bytes, ending } of candidates) {
    const end = await endOf(file, ending, start, await file.advance(start, bytes))
    if (end !== undefined) return end
  }
  return start
}

/**
 * Where `shown` ends in the first `size` bytes of the file. Nothing unless the file holds `windowBytes` of
 * it, in order. It may have gaps.
 */
export async function locate(
  file: ShellFile,
  size: number,
  shown: string,
  windowBytes: number,
): Promise<number | undefined> {
  const step = Math.ceil(Math.min(shown.length, windowBytes) / PIECES)
  const end = await endOf(file, shown.slice(-Math.min(step, 10 * ENDING_CHARS)), 0, size)
  let [before, matched, gaps] = [end ?? 0, 0, 0]
  for (let at = shown.length; end !== undefined && at > 0 && gaps <= MAX_GAPS; at -= step) {
    const piece = shown.slice(Math.max(0, at - step), at)
    const found = await endOf(file, piece, 0, before)
    if (found === undefined) gaps++
    else [before, matched] = [found, matched + Buffer.byteLength(piece)]
    if (matched >= windowBytes) return end
  }
  return undefined
}

/** A cut may fall inside a character, and the shell may have ended the last line. */
async function endOf(file: ShellFile, text: string, start: number, end: number): Promise<number | undefined> {
  const exact = text.toWellFormed().replace(/^\ufffd{1,3}/, '')
  const forms = new Set([exact, exact.replace(/\ufffd?\n?$/, '')].filter(Boolean))
  const ends = await Promise.all([...forms].map((form) => file.findLast(form, start, end)))
  const found = ends.filter((each) => each !== null)
  return found.length > 0 ? Math.max(...found) : undefined
}

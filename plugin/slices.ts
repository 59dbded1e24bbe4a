/** A large string crosses to Rust in slices, which bounds both the stall and the memory. */

import * as native from '#native'

/** Small enough that a slice and its UTF-8 stay in the core's own cache. */
export const SLICE_UNITS = 32 * 1024

/** About a tenth of a millisecond of counting. */
const UNITS_PER_TURN = 32 * SLICE_UNITS

/** No UTF-16 code unit takes more. */
export const MAX_BYTES_PER_UNIT = 3

/** Free on a string that V8 stores in one byte a character. */
const BEYOND_LATIN1 = /[^\0-\xff]/
const ANYTHING = /(?:)/

/** Takes a slice, whether it is all Latin-1, and how many code units follow it. */
export type SliceReader = (slice: string, latin1: boolean, following: number) => void

export function isHighSurrogate(unit: number): boolean {
  return unit >= 0xd800 && unit <= 0xdbff
}

/** Hands `read` the slice at `start`, which never splits a surrogate pair. Returns where it ends. */
export function readSlice(text: string, start: number, read: SliceReader): number {
  let end = Math.min(start + SLICE_UNITS, text.length)
  if (end < text.length && isHighSurrogate(text.charCodeAt(end - 1))) end -= 1
  const slice = text.slice(start, end)
  const latin1 = !BEYOND_LATIN1.test(slice)
  // A match keeps the whole of `text` alive, as RegExp.input, until the next match.
  if (!latin1) ANYTHING.test('')
  read(slice, latin1, text.length - end)
  return end
}

export function readSlicesSync(text: string, read: SliceReader): void {
  for (let at = 0; at < text.length;) at = readSlice(text, at, read)
}

/** Lets the event loop turn as it goes. */
export async function readSlices(text: string, read: SliceReader): Promise<void> {
  for (let at = 0, yieldAt = UNITS_PER_TURN; at < text.length; at = readSlice(text, at, read)) {
    if (at < yieldAt) continue
    await new Promise(setImmediate)
    yieldAt = at + UNITS_PER_TURN
  }
}

/** As `Buffer.byteLength`, without holding up the event loop. */
export async function utf8Length(text: string): Promise<number> {
  let bytes = 0
  await readSlices(text, (slice, latin1) => (bytes += native.utf8Length(slice, latin1)))
  return bytes
}

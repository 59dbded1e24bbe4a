/** Feeds one text to the native writer, encoding each block while the last is being written. */

import { SpillWriter, type SavedFile, type SpillQuota, type WriterOptions } from '#native'
import { unwrap } from '../errors.ts'
import { readSlice, SLICE_UNITS, utf8Length } from '../slices.ts'
import { inLane } from './lanes.ts'

const MAX_BLOCKS_IN_FLIGHT = 4

export function writeSpill(
  content: string | Uint8Array,
  options: WriterOptions,
  quota?: SpillQuota,
): Promise<SavedFile> {
  // The caller may reuse its buffer before the save is admitted.
  const text = typeof content === 'string' ? content : new Uint8Array(content)
  return inLane(text.length, async () => {
    // A quota needs the exact size, or it might remove spills for a save that then does not fit.
    const promisedBytes = quota && typeof text === 'string' ? await utf8Length(text) : text.length
    return stream(text, new SpillWriter(options, promisedBytes, quota))
  })
}

async function stream(text: string | Uint8Array, writer: SpillWriter): Promise<SavedFile> {
  const inFlight: Promise<boolean>[] = []
  const append = (slice: string | Uint8Array, latin1: boolean, following: number): void => {
    if (writer.append(slice, latin1) && following > 0) inFlight.push(writer.flush(following))
  }
  for (let at = 0; at < text.length;) {
    if (typeof text === 'string') at = readSlice(text, at, append)
    else append(text.subarray(at, (at += SLICE_UNITS)), false, text.length - at)
    if (inFlight.length === MAX_BLOCKS_IN_FLIGHT && !(await inFlight.shift())) break
  }
  const [outcome] = await Promise.all([writer.finish(), ...inFlight])
  return unwrap(outcome)
}

/** Feeds an async iterable to the native pass, which sets the pace. */

import { TextStream, type Passed } from '#native'
import { invalidType } from './errors.ts'

export type Chunks = AsyncIterable<string | Uint8Array>
export type StreamOptions = ConstructorParameters<typeof TextStream>[0]
/** Hears of a failure of the save itself, and not of its source. */
export type OnFailure = (error: unknown) => never

/** Bytes are copied on their way in, so a large chunk goes in pieces. */
const PIECE_BYTES = 1 << 20

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.asyncIterator in value
}

/** However it fails, nothing is left on disk and the source is closed. */
export async function passStream(
  source: Chunks,
  options: StreamOptions,
  onFailure?: OnFailure,
): Promise<Passed> {
  if (!isAsyncIterable(source)) throw invalidType('content', 'an async iterable', source)
  const stream = new TextStream(options)
  const write = (chunk: string | Uint8Array): Promise<void> => stream.write(chunk).catch(onFailure)
  try {
    for await (const chunk of untilAborted(source, options.signal)) {
      if (!(chunk instanceof Uint8Array) || chunk.length <= PIECE_BYTES) await write(chunk)
      else for (let at = 0; at < chunk.length;) await write(chunk.subarray(at, (at += PIECE_BYTES)))
    }
  } catch (error) {
    await stream.abandon()
    if (!options.signal?.aborted) throw error
    // Whatever the source made of the abort, the caller hears of it in one way.
    return new TextStream({ signal: options.signal }).finish()
  }
  return stream.finish().catch(onFailure)
}

/** Throws on an abort, even while the source is stalled. */
async function* untilAborted(source: Chunks, signal: AbortSignal | undefined): Chunks {
  if (!signal) return yield* source
  // A stalled iterator hears `return` only once it wakes, but a stream can be told at once.
  const chunks =
    source instanceof ReadableStream ? source.pipeThrough(new TransformStream(), { signal }) : source
  const iterator: AsyncIterator<string | Uint8Array> = chunks[Symbol.asyncIterator]()
  let stalled: ((reason: unknown) => void) | undefined
  const interrupt = (): void => stalled?.(signal.reason)
  signal.addEventListener('abort', interrupt)
  try {
    for (;;) {
      signal.throwIfAborted()
      // Racing one long-lived promise instead would keep every chunk alive.
      const next = await new Promise<IteratorResult<string | Uint8Array>>((resolve, reject) => {
        stalled = reject
        Promise.resolve(iterator.next()).then(resolve, reject)
      })
      stalled = undefined
      if (next.done) return
      yield next.value
    }
  } finally {
    signal.removeEventListener('abort', interrupt)
    if (signal.aborted && 'destroy' in source && typeof source.destroy === 'function') source.destroy()
    const closed = Promise.allSettled([iterator.return?.()])
    if (!stalled) await closed
  }
}

/** Feeds an async iterable to the native pass, which sets the pace. */

import type { Readable } from 'node:stream'
import { TextStream, type Passed, type StreamEnding } from '#native'
import { assertText, invalidType } from './errors.ts'

export type Chunks = AsyncIterable<string | Uint8Array>
export type StreamOptions = ConstructorParameters<typeof TextStream>[0]
/** Hears of a failure of the save itself, and not of its source. */
export type OnFailure = (error: unknown) => never

/** Bytes are copied on their way in, so a large chunk goes in pieces. */
const PIECE_BYTES = 1 << 20

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.asyncIterator in value
}

/** If `work` rejects, even before it has read anything, `source` is closed. */
export async function closingOnFailure<T>(source: unknown, work: () => Promise<T>): Promise<T> {
  // Until a stream is read it has no listener, and an error of it would end the process.
  if (isAsyncIterable(source)) (source as Partial<Readable>).on?.('error', () => {})
  try {
    return await work()
  } catch (error) {
    close(source)
    throw error
  }
}

/** It does not wait, since a stalled iterator hears `return` only once it wakes. */
function close(source: unknown): void {
  if (!isAsyncIterable(source)) return
  const { destroy, return: end }: Partial<Readable & AsyncIterator<unknown>> = Object(source)
  const tell = async (): Promise<unknown> => {
    if (source instanceof ReadableStream) return source.cancel()
    if (!destroy)
      return (end ? (source as AsyncIterableIterator<unknown>) : source[Symbol.asyncIterator]()).return?.()
    return destroy.call(source)
  }
  tell().catch(() => {})
}

/** However it fails, nothing is left on disk. */
export async function passStream(
  source: Chunks,
  options: StreamOptions,
  { onFailure, ending }: { onFailure?: OnFailure; ending?: () => Promise<StreamEnding> } = {},
): Promise<Passed> {
  if (!isAsyncIterable(source)) throw invalidType('content', 'an async iterable', source)
  const stream = new TextStream(options)
  const write = (chunk: string | Uint8Array): Promise<void> => stream.write(chunk).catch(onFailure)
  let ended
  try {
    for await (const chunk of untilAborted(source, options.signal)) {
      if (!(chunk instanceof Uint8Array) || chunk.length <= PIECE_BYTES) await write(chunk)
      else for (let at = 0; at < chunk.length;) await write(chunk.subarray(at, (at += PIECE_BYTES)))
    }
    ended = await ending?.()
  } catch (error) {
    await stream.abandon()
    return rethrow(error, options.signal)
  }
  return stream.finish(ended).catch(onFailure)
}

/** All of `source`, if it ends within about `maxBytes`. Otherwise a stream that gives all of it. */
export async function gatherIfShort(
  source: Chunks,
  maxBytes: number,
  signal: AbortSignal | undefined,
): Promise<string | Uint8Array | Chunks> {
  const [rest, start] = [untilAborted(source, signal), [] as (string | Uint8Array)[]]
  for (let leastBytes = 0; ;) {
    const { done, value } = await rest.next().catch((error: unknown) => rethrow(error, signal))
    if (done) break
    assertText(value, 'chunk')
    leastBytes += value.length
    // The source may reuse its buffer for the next chunk.
    start.push(typeof value === 'string' || leastBytes > maxBytes ? value : Buffer.from(value))
    if (leastBytes > maxBytes) return chained(start, rest)
  }
  if (start.every((chunk) => typeof chunk === 'string')) return start.join('')
  return Buffer.concat(start.map((chunk) => (typeof chunk === 'string' ? Buffer.from(chunk) : chunk)))
}

async function* chained(start: (string | Uint8Array)[], rest: AsyncGenerator<string | Uint8Array>): Chunks {
  try {
    yield* start.splice(0)
    yield* rest
  } finally {
    await rest.return(undefined)
  }
}

/** Whatever the source made of an abort, the caller hears of it in one way. */
async function rethrow(error: unknown, signal: AbortSignal | undefined): Promise<never> {
  if (signal?.aborted) await new TextStream({ signal }).finish()
  throw error
}

/** Throws on an abort, even while the source is stalled. */
async function* untilAborted(
  source: Chunks,
  signal: AbortSignal | undefined,
): AsyncGenerator<string | Uint8Array, void> {
  if (!signal) return yield* source
  signal.throwIfAborted()
  // A web stream is locked while it is read, so only its pipe can cancel it.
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
    const closed = Promise.allSettled([iterator.return?.()])
    if (!stalled) await closed
  }
}

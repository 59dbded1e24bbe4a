import assert from 'node:assert/strict'
import fs from 'node:fs'
import { PassThrough, Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import test from 'ava'
import * as fc from 'fast-check'
import { forAll, textOverBoundary } from '../support/arbitrary.js'
import { copyOf, filesUnder, HINT, lines, mountStore, read, scratch } from '../support/store.js'

const ABORTED = { name: 'AbortError', code: 'ABORT_ERR' }
const never = new Promise(() => {})

async function* piecesOf(whole, size) {
  for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size)
}

test('any cutting of strings or bytes gives the file and the copy that saveText gives', async (t) => {
  const { save, stream } = await mountStore()
  const size = fc.oneof(fc.integer({ min: 61, max: 67 }), fc.integer({ min: 1000, max: 300_000 }))
  await forAll(t, 30, [textOverBoundary, size, fc.boolean()], async (start, size, asBytes) => {
    const text = `${'😀'.repeat(99)}${start}`
    const [whole, streamed] = [
      await save(text),
      await stream(piecesOf(asBytes ? Buffer.from(text) : text, size)),
    ]
    assert.equal(streamed.bytes, whole.bytes)
    assert.ok(fs.readFileSync(streamed.locator).equals(fs.readFileSync(whole.locator)))
    assert.ok(read(copyOf(streamed)) === read(copyOf(whole)))
  })
})

test('takes a Node stream, a web stream, nothing at all, and a buffer that is reused', async (t) => {
  const { stream } = await mountStore()
  async function* reused() {
    const buffer = Buffer.alloc(3e6)
    for (const letter of 'ab') yield buffer.fill(letter)
  }
  const { signal } = new AbortController()
  t.is(read((await stream(Readable.from(['a\ud83d', Buffer.from('b'), '\ud83d']))).locator), 'a\ufffdb\ufffd')
  t.is(read((await stream(ReadableStream.from(['a', 'b']), { signal })).locator), 'ab')
  t.like(await stream(piecesOf('', 1)), { bytes: 0, retrievalHint: HINT })
  t.true(read((await stream(reused())).locator) === 'a'.repeat(3e6) + 'b'.repeat(3e6))
})

test('after a failure of any kind nothing is left, and the source is closed', async (t) => {
  const thrown = new Error('from the source')
  const endings = [
    [() => Promise.reject(thrown), { is: thrown }],
    [() => 7, { code: 'ERR_INVALID_ARG_TYPE' }],
    [(controller) => (controller.abort('enough'), 'more'), ABORTED],
    [() => lines(9e6), { code: 'EDQUOT' }],
  ]
  for (const [ending, expected] of endings) {
    const { root, stream } = await mountStore({ root: scratch(), maxTotalBytes: 5e6 })
    const controller = new AbortController()
    let closed = false
    async function* endless() {
      try {
        yield 'x'.repeat(2e6)
        for (;;) yield await ending(controller)
      } finally {
        closed = true
      }
    }
    await t.throwsAsync(stream(endless(), { signal: controller.signal }), expected)
    t.deepEqual([closed, filesUnder(root)], [true, []])
  }
})

test('an abort does not wait for a stalled source', async (t) => {
  const { root, stream } = await mountStore()
  let cancelled = false
  const nodeStream = new PassThrough()
  const webStream = new ReadableStream({ cancel: () => void (cancelled = true) })
  async function* stalled() {
    yield lines(1e6)
    await never
  }
  for (const source of [stalled(), nodeStream, webStream]) {
    const controller = new AbortController()
    setTimeout(() => controller.abort('why'), 20)
    t.is((await t.throwsAsync(stream(source, { signal: controller.signal }), ABORTED)).cause, 'why')
  }
  const unread = new PassThrough()
  await t.throwsAsync(stream(unread, { signal: AbortSignal.abort() }), ABORTED)
  await nextTurn()
  t.deepEqual([nodeStream.destroyed, unread.destroyed, cancelled, filesUnder(root)], [true, true, true, []])
})

test('stalled sources hold up no other save, and no disposal', async (t) => {
  const { save, stream, dispose } = await mountStore()
  const sources = Array.from({ length: 40 }, () => new PassThrough())
  const pending = sources.map((source) => (source.write(lines(300_000)), stream(source)))
  for (const bytes of [10, 1e6, 9e6]) t.is((await save(lines(bytes))).bytes, bytes)
  await dispose()
  for (const source of sources) source.end('!')
  t.deepEqual(new Set((await Promise.all(pending)).map((ref) => ref.bytes)), new Set([300_001]))
})

test('a source that never waits lets the event loop turn', async (t) => {
  const { stream } = await mountStore()
  let turned = false
  async function* untilATurn() {
    setImmediate(() => (turned = true))
    for (let chunks = 0; !turned && chunks < 1e5; chunks++) yield ''
    t.true(turned)
  }
  await stream(untilATurn())
})

test('content that is not an async iterable is refused', async (t) => {
  const { stream } = await mountStore()
  for (const content of ['text', ['text'], undefined])
    await t.throwsAsync(stream(content), { code: 'ERR_INVALID_ARG_TYPE', message: /"content"/ })
})

import assert from 'node:assert/strict'
import { TextRetainer as Stock } from '@deepseek-ai/dsh-output-retention'
import test from 'ava'
import { retainText, TextRetainer, truncateWithoutSplittingSurrogatePair } from 'dsh-spill-native/retention'
import * as fc from 'fast-check'
import { forAll, shortText, textOverBoundary } from '../support/arbitrary.js'

const headTail = (headBytes, tailBytes) => ({ kind: 'headTail', headBytes, tailBytes })

function strategies(budget) {
  const oneSided = fc.record({ kind: fc.constantFrom('head', 'tail'), maxBytes: budget })
  return fc.oneof(
    oneSided,
    fc.tuple(budget, budget).map((budgets) => headTail(...budgets)),
  )
}

function retain(strategy, chunks, Retainer = TextRetainer) {
  const retainer = new Retainer(strategy)
  for (const chunk of chunks) retainer.push(chunk)
  return retainer.finish()
}

/** Stock takes a pair that is split over two pushes for two lone halves. */
function splitsAPair(chunks) {
  const filled = chunks
    .filter((chunk) => chunk.length > 0)
    .map((chunk) => (typeof chunk === 'string' ? chunk : '.'))
  return filled.join('').toWellFormed() !== filled.map((chunk) => chunk.toWellFormed()).join('')
}

function assertSameAsStock(strategy, chunks, snapshots) {
  fc.pre(!splitsAPair(chunks))
  const [ours, stock] = [new TextRetainer(strategy), new Stock(strategy)]
  for (const chunk of chunks) {
    assert.deepEqual(ours.push(chunk), stock.push(chunk))
    if (snapshots) assert.deepEqual(ours.finish(), stock.finish())
  }
  assert.deepEqual(ours.finish(), stock.finish())
}

test('agrees with stock on short strings and invalid bytes', (t) => {
  const byte = fc.constantFrom(
    0x41,
    0x80,
    0x9f,
    0xa0,
    0xbf,
    0xc0,
    0xc3,
    0xe0,
    0xe4,
    0xed,
    0xf0,
    0xf4,
    0xf7,
    0xf8,
    0xff,
  )
  const chunk = fc.oneof(
    shortText,
    fc.array(byte, { maxLength: 6 }).map((bytes) => Uint8Array.from(bytes)),
  )
  const inputs = [strategies(fc.nat(40)), fc.array(chunk, { maxLength: 6 }), fc.boolean()]
  return forAll(t, 3000, inputs, assertSameAsStock)
})

test('agrees with stock across batch and slice boundaries', (t) => {
  const budget = fc.oneof(fc.nat(9), fc.integer({ min: 32_760, max: 32_775 }), fc.nat(400_000))
  const chunks = fc.array(fc.oneof(textOverBoundary, shortText), { maxLength: 3 })
  return forAll(t, 200, [strategies(budget), chunks, fc.boolean()], assertSameAsStock)
})

test('agrees with stock at every pair of cuts', (t) => {
  const text = 'a😀é\ud83d中\ude00😀b'
  for (let head = 0; head < 24; head++) {
    for (let tail = 0; tail < 24; tail++) {
      t.deepEqual(retain(headTail(head, tail), [text]), retain(headTail(head, tail), [text], Stock))
    }
  }
})

test('retainText is one push and a finish', (t) => {
  return forAll(
    t,
    100,
    [strategies(fc.nat(70_000)), fc.oneof(textOverBoundary, shortText)],
    async (strategy, text) => {
      const expected = retain(strategy, [text], Stock)
      assert.deepEqual(await retainText(text, strategy), expected)
      assert.deepEqual(await retainText(Buffer.from(text), strategy), expected)
    },
  )
})

test('retainText lets the event loop turn', async (t) => {
  let turned = false
  setImmediate(() => (turned = true))
  t.is((await retainText('中'.repeat(4e6), headTail(3, 3))).omittedBytes.count, 12e6 - 6)
  t.true(turned)
})

test('keeps U+FEFF at the start of the head and of the tail', (t) => {
  t.is(retain(headTail(4, 4), ['\ufeffa-----\ufeffb']).text, '\ufeffa\ufeffb')
  t.is(retain(headTail(9, 9), [Buffer.from('\ufeffa')]).text, '\ufeffa')
})

test('copies a pushed buffer', (t) => {
  const [retainer, buffer] = [new TextRetainer(headTail(2, 2)), Buffer.from('abcdef')]
  retainer.push(buffer)
  buffer.fill('x')
  t.is(retainer.finish().text, 'abef')
})

test('takes a view, a shared buffer and a detached one', (t) => {
  const shared = new Uint8Array(new SharedArrayBuffer(2)).fill(0x73)
  const detached = new Uint8Array(4)
  structuredClone(detached.buffer, { transfer: [detached.buffer] })
  t.is(retain(headTail(9, 0), [Buffer.from('abcd').subarray(1, 3), shared, detached]).text, 'bcss')
})

test('joins a surrogate pair that is split over two pushes', (t) => {
  for (const filler of ['', 'x'.repeat(5000)]) {
    const chunks = [`${filler}\ud83d`, '', `\ude00${filler}`]
    t.is(retain(headTail(20_000, 0), chunks).text, `${filler}😀${filler}`)
    t.deepEqual(retain(headTail(1, 2), chunks), retain(headTail(1, 2), [chunks.join('')], Stock))
  }
})

test('takes a million tiny pushes', (t) => {
  const chunks = Array.from({ length: 1e6 }, (_, n) => (n % 2 ? 'é' : String(n % 10)))
  t.deepEqual(
    retain(headTail(25_000, 25_000), chunks),
    retain(headTail(25_000, 25_000), [chunks.join('')], Stock),
  )
})

test('takes any budget, however large', (t) => {
  for (const budget of [2 ** 32, 2 ** 53, 1e300]) {
    t.is(retain(headTail(budget, budget), ['é'.repeat(50_000), Buffer.from('!')]).text.length, 50_001)
  }
})

test('refuses an unknown kind and a chunk of the wrong type', async (t) => {
  t.throws(() => new TextRetainer({ kind: 'middle' }), { instanceOf: TypeError, message: /kind/ })
  t.throws(() => new TextRetainer(), { instanceOf: TypeError, message: /strategy/ })
  for (const chunk of [undefined, null, 5, ['a'], new Uint16Array(1), new ArrayBuffer(1)]) {
    t.throws(() => retain(headTail(1, 1), [chunk]), { instanceOf: TypeError, message: /chunk/ })
    await t.throwsAsync(retainText(chunk, headTail(1, 1)), { instanceOf: TypeError, message: /content/ })
  }
})

test('truncateWithoutSplittingSurrogatePair', (t) => {
  t.deepEqual(
    [0, 1, 2, 3, 4, 9].map((max) => truncateWithoutSplittingSurrogatePair('a😀b', max)),
    ['', 'a', 'a', 'a😀', 'a😀b', 'a😀b'],
  )
  t.is(truncateWithoutSplittingSurrogatePair('a\ud83d', 2), 'a\ud83d')
})

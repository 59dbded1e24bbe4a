import fs from 'node:fs'
import test from 'ava'
import {
  bytesUnder,
  copyOf,
  DAY,
  HINT,
  HOUR,
  lines,
  mountStore,
  plant,
  scratch,
  setAge,
} from '../support/store.js'

const { existsSync } = fs
const REFUSED = { code: 'EDQUOT', message: /^EDQUOT: .*maxTotalBytes/ }

async function withQuota(maxTotalBytes, ...earlier) {
  const root = scratch()
  const files = earlier.map((spill) => plant(root, spill))
  return { ...(await mountStore({ root, maxTotalBytes })), kept: () => files.map(existsSync), files }
}

test('removes the oldest first, and no more than needed', async (t) => {
  const { root, save, kept } = await withQuota(
    1000,
    ...[2, 4, 3].map((days) => ({ age: days * DAY, bytes: 300, sessionId: `${days}` })),
  )
  await save(lines(100))
  t.deepEqual(kept(), [true, true, true])
  await save(lines(300))
  t.deepEqual(kept(), [true, false, true])
  await save(lines(1))
  t.deepEqual([kept(), bytesUnder(root)], [[true, false, false], 701])
})

test('spares a session with a spill that is recent or from the future, and the one that is saving', async (t) => {
  const { save, kept } = await withQuota(
    50,
    {},
    { age: DAY - HOUR },
    { age: -DAY, sessionId: 'ahead' },
    { sessionId: 's' },
  )
  const error = await t.throwsAsync(save(lines(11)), REFUSED)
  t.true(error.errno < 0)
  t.deepEqual(kept(), [true, true, true, true])
})

test('counts what a killed save left long ago, and takes that first', async (t) => {
  const partials = [
    { name: '.0123456789ab.partial', age: 2 * HOUR },
    { name: '.ba9876543210.partial', age: 0 },
  ]
  const { save, kept } = await withQuota(30, { sessionId: 'old' }, { age: 0 }, ...partials)
  await save('x')
  t.deepEqual(kept(), [true, true, false, true])
})

test('a reading copy never displaces an original', async (t) => {
  const { save, kept } = await withQuota(5e6, { bytes: 1e6, age: 9 * DAY }, { bytes: 2.5e6, age: 2 * DAY })
  t.like(await save('x'.repeat(2e6)), { retrievalHint: HINT })
  t.deepEqual(kept(), [false, true])
})

test('removes nothing for a save that cannot fit anyway', async (t) => {
  const { root, save, kept } = await withQuota(2e6, { bytes: 1e6 }, { bytes: 5e5, age: 0 })
  // Short enough in code units, but not in bytes.
  await t.throwsAsync(save('中文\n'.repeat(250_000)), REFUSED)
  await t.throwsAsync(save(lines(3e6)), REFUSED)
  t.deepEqual([kept(), bytesUnder(root)], [[true, true], 1.5e6])
})

test('spares a file that was touched after it was counted', async (t) => {
  const { save, kept, files } = await withQuota(25, { age: 3 * DAY }, { age: 2 * DAY, sessionId: 'b' })
  await save('x')
  setAge(files[0], 0)
  await save(lines(10))
  t.deepEqual(kept(), [true, false])
})

test('saves made at once cannot overshoot together', async (t) => {
  const { root, save } = await withQuota('3 MB')
  const outcomes = await Promise.allSettled(
    Array.from({ length: 100 }, (_, n) => save(lines(n % 10 ? 50_000 : 500_000))),
  )
  t.deepEqual(new Set(outcomes.map((outcome) => outcome.reason?.code)), new Set([undefined, 'EDQUOT']))
  t.is(bytesUnder(root), 3e6)
})

test('counts a reading copy, and does without one that does not fit', async (t) => {
  const { root, save } = await withQuota(10_000)
  t.truthy(copyOf(await save('x'.repeat(3000))))
  t.is((await save('x'.repeat(3000))).retrievalHint, HINT)
  await save(lines(10_000 - bytesUnder(root)))
  await t.throwsAsync(save('x'), REFUSED)
})

test('removes a reading copy with its original', async (t) => {
  const { save, kept } = await withQuota(
    20,
    { name: '0123456789ab-a.txt' },
    { name: '0123456789ab.readable.txt' },
  )
  await save('x')
  t.deepEqual(kept(), [false, false])
})

test('notices room that someone else has made', async (t) => {
  const { save } = await withQuota(100)
  const { locator } = await save(lines(100))
  await t.throwsAsync(save('x'), REFUSED)
  fs.rmSync(locator)
  await t.notThrowsAsync(save(lines(100)))
})

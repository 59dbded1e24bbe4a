// Our policy's preview, checked against the text that it stands for.

import assert from 'node:assert/strict'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { SpillStore } from '@deepseek-ai/dsh-spill'
import test from 'ava'
import * as policy from 'dsh-spill-native/policy'
import * as fc from 'fast-check'
import { CHARACTERS, forAll, textOverBoundary } from '../support/arbitrary.js'
import { mountRegistry, noticeOf, textOf } from '../../support/registry.ts'

const size = Buffer.byteLength
const MARKER = /\[\.\.\. lines (\d+)-(\d+) of (\d+) omitted(, long line shown in part)? \.\.\.\]\n?/
const notice = (omitted) => `(Omitted ${omitted} bytes. Full formatted result stored at: 位置. Use read.)`

class NullStore extends SpillStore {
  async saveText() {
    return { locator: '位置', bytes: 0, retrievalHint: 'Use read.' }
  }
}

async function shown(text, cap) {
  const registry = await mountRegistry([[NullStore], [policy, { maxInlineBytes: cap }]])
  registry.define('tool', text)
  return textOf((await registry.call('tool')).content)
}

async function assertFaithful(original, cap) {
  const replacement = await shown(original, cap)
  const text = original.toWellFormed()
  const room = cap - size(notice(size(text)))
  if (size(text) <= cap || room < 0) return assert.equal(replacement, original)

  assert.ok(size(replacement) <= cap && replacement.isWellFormed())
  const { preview, omitted } = noticeOf(replacement)
  assert.ok(preview !== '' || room < 6, 'blank although there is room')
  const marker = MARKER.exec(preview)
  if (!marker) {
    const start = preview.replace(/…$/, '')
    assert.ok(room < 50 && text.startsWith(start))
    return assert.equal(omitted, size(text) - size(start))
  }

  // The marker stands on a line of its own, so a cut head is followed by a newline that the text lacks.
  const [before, tail] = [preview.slice(0, marker.index), preview.slice(marker.index + marker[0].length)]
  const head = text.startsWith(before) ? before : before.slice(0, -1)
  assert.ok(text.startsWith(head) && text.endsWith(tail) && /(^|\n)$/.test(before))
  const missing = text.slice(head.length, text.length - tail.length)
  assert.equal(omitted, size(missing))

  const all = text.split(/(?<=\n)/)
  const lineAt = (index) => text.slice(0, index).split('\n').length
  const [first, last] = [lineAt(head.length), lineAt(head.length + missing.length - 1)]
  assert.deepEqual(marker.slice(1, 4).map(Number), [first, last, all.length])
  const cut = [head !== before && first, tail !== '' && !missing.endsWith('\n') && last].filter(Boolean)
  assert.equal(marker[4] !== undefined, cut.length > 0)
  for (const line of cut) assert.ok(size(all[line - 1]) > room - 50, 'cut a line that could have been whole')
}

test('never joins two lines into one that did not exist', async (t) => {
  const log = Array.from(
    { length: 300 },
    (_, n) => `test_${100 + n} ${n < 100 ? 'PASSED' : 'FAILED'}\n`,
  ).join('')
  const preview =
    'test_100 PASSED\ntest_101 PASSED\n[... lines 3-298 of 300 omitted ...]\ntest_398 FAILED\ntest_399 FAILED\n'
  t.is(await shown(log, 185), `${preview}\n\n${notice(296 * 16)}`)
})

test('shows the start and end of one long line, and says so', async (t) => {
  const { preview } = noticeOf(await shown(`{"first":"${'😀'.repeat(9999)}","last":1}`, 175))
  t.is(
    preview,
    '{"first":"😀😀\n[... lines 1-1 of 1 omitted, long line shown in part ...]\n😀😀😀","last":1}',
  )
})

test('is faithful at every cap', async (t) => {
  const texts = [
    '😀'.repeat(200),
    `a${'😀'.repeat(200)}\r\nb`,
    '😀😀\r\n'.repeat(60),
    `${'line\n'.repeat(90)}no final newline`,
    '\n'.repeat(400),
  ]
  for (let cap = 60; cap < 220; cap++) {
    for (const text of texts) await t.notThrowsAsync(assertFaithful(text, cap), `cap ${cap}`)
  }
})

test('is faithful to any text', (t) => {
  const run = fc.tuple(fc.constantFrom(...CHARACTERS, 'word ', 'a line\n'), fc.oneof(fc.nat(3), fc.nat(300)))
  const text = fc
    .array(run, { maxLength: 10 })
    .map((runs) => runs.map(([part, times]) => part.repeat(times)).join(''))
  return forAll(t, 600, [text, fc.nat(700)], assertFaithful)
})

test('is faithful across slice boundaries', (t) =>
  forAll(t, 40, [textOverBoundary, fc.nat(80_000)], assertFaithful))

test('lets the event loop turn while it reads a large text', async (t) => {
  const replacement = shown('中\n'.repeat(4e6), 1000)
  let turns = 0
  while ((await Promise.race([replacement, nextTurn()])) === undefined) turns++
  t.regex(await replacement, / of 4000000 omitted/)
  t.true(turns >= 5)
})

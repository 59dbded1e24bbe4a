// Outputs recorded from the stock packages.

import { join } from 'node:path'
import test from 'ava'
import * as ours from 'dsh-spill-native'
import { read } from '../support/store.js'

const revive = (_, value) => (value?.utf16 ? String.fromCharCode(...value.utf16) : value)
const vectors = JSON.parse(read(new URL('../data/vectors.json', import.meta.url)), revive)

function replay(retainer, chunks) {
  return { decisions: chunks.map((chunk) => retainer.push(chunk)), result: retainer.finish() }
}

test('encodeSegment', (t) => {
  for (const { input, output } of vectors.encodeSegment) t.is(ours.encodeSegment(input), output)
})

test('sessionDir', (t) => {
  for (const { root, sessionId, output } of vectors.sessionDir)
    t.is(ours.sessionDir(root, sessionId), join(output))
})

test('TextRetainer', (t) => {
  for (const { strategy, chunks, decisions, result } of vectors.textRetainer) {
    const pushed = chunks.map((chunk) => chunk.text ?? Buffer.from(chunk.hex, 'hex'))
    t.deepEqual(replay(new ours.TextRetainer(strategy), pushed), { decisions, result })
  }
})

test('ItemRetainer', (t) => {
  for (const { strategy, items, decisions, result } of vectors.itemRetainer) {
    t.deepEqual(replay(new ours.ItemRetainer(strategy), items), { decisions, result })
  }
})

test('describeOmitted', (t) => {
  for (const { omitted, unit, output } of vectors.describeOmitted)
    t.is(ours.describeOmitted(omitted, unit), output)
})

test('formatRetentionNotice', (t) => {
  for (const { notice, recovery, output } of vectors.formatRetentionNotice) {
    t.is(
      ours.formatRetentionNotice(notice, () => recovery),
      output,
    )
  }
})

test('invalid budgets', (t) => {
  for (const vector of vectors.invalidBudgets)
    t.throws(() => new ours[vector.class](vector.strategy), vector.error)
})

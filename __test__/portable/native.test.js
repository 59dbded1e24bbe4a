import fs from 'node:fs'
import { Context } from '@deepseek-ai/cordis'
import Invariants from '@deepseek-ai/dsh-invariants'
import test from 'ava'
import * as invariant from 'dsh-spill-native/invariant'
import * as native from 'dsh-spill-native/native'
import { plant, read, scratch } from '../support/store.js'

const options = () => ({
  path: scratch(),
  defaultRoot: false,
  sessionId: 's',
  suggestedName: 'a',
  fsync: false,
  readingCopy: true,
})

test('the binding throws on a value of the wrong type', (t) => {
  for (const junk of [undefined, null, Symbol('junk'), {}, [], new Float64Array(2), () => {}]) {
    t.throws(() => native.encodeSegment(junk))
    t.throws(() => new native.TextWindow(1, 1).push(junk, false, 0))
    t.throws(() => new native.SpillWriter(junk, 0))
    t.throws(() => native.prune(junk, junk))
  }
  t.throws(() => new native.SpillWriter(options(), 0, new native.TextWindow(1, 1)))
})

test('the binding survives any number', async (t) => {
  for (const number of [-1, NaN, Infinity, 1e300, 0.5]) {
    const survey = new native.TextSurvey(number)
    survey.push('one\ntwo', true, number)
    t.true(survey.preview(number)[1] <= 7)
    const writer = new native.SpillWriter(options(), number)
    writer.append('text', true)
    t.is(read((await writer.finish()).path), 'text')
  }
})

test('a size that is not one removes nothing', (t) => {
  const path = scratch()
  const file = plant(path)
  for (const maxBytes of [NaN, -1]) {
    t.throws(
      () =>
        native.prune({ roots: [{ path, pruneWhenEmpty: false }] }, { cutoffMs: 0, maxBytes, dryRun: false }),
      { message: /maxBytes/ },
    )
  }
  t.true(fs.existsSync(file))
})

test('a writer finishes once', async (t) => {
  const writer = new native.SpillWriter(options(), 0)
  t.is((await writer.finish()).bytes, 0)
  t.is((await writer.finish()).code, 'EBADF')
})

test('the invariant plugin registers the package', async (t) => {
  const ctx = new Context()
  await ctx.plugin(Invariants)
  await ctx.plugin(invariant)
  t.throws(() => ctx.invariants.register('dsh-spill-native', () => {}), { message: /already/ })
})

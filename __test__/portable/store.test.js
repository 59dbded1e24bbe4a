import assert from 'node:assert/strict'
import fs from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join, relative, resolve, toNamespacedPath } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import * as stockRetention from '@deepseek-ai/dsh-output-retention'
import { SpillStore } from '@deepseek-ai/dsh-spill'
import * as stock from '@deepseek-ai/dsh-spill-local'
import test from 'ava'
import * as ours from 'dsh-spill-native'
import * as fc from 'fast-check'
import { forAll, shortText, textOverBoundary } from '../support/arbitrary.js'
import { testWith } from '../support/needs.js'
import { filesUnder, HINT, lines, mountStore, read, scratch } from '../support/store.js'

const nameOf = (locator) => basename(locator).slice(13)

test('has every export of both stock packages', (t) => {
  t.deepEqual(
    Object.keys({ ...stock, ...stockRetention }).filter((name) => !(name in ours)),
    [],
  )
  t.is(ours.default, ours.LocalSpillStore)
  t.true(ours.LocalSpillStore.prototype instanceof SpillStore)
})

test('saves under the stock layout, with the stock hint', async (t) => {
  const { root, save } = await mountStore()
  const content = '\ufeffone\r\n二\n\ud800'
  const { locator, ...rest } = await save(content, { suggestedName: '../a b.txt' })
  t.is(dirname(locator), join(root, 'session-043a718774c5'))
  t.regex(basename(locator), /^[0-9a-f]{12}-\.\.~002Fa~0020b\.txt$/)
  t.deepEqual(rest, { bytes: 15, retrievalHint: HINT })
  t.is(fs.readFileSync(locator, 'hex'), 'efbbbf6f6e650d0ae4ba8c0aefbfbd')
  t.deepEqual(filesUnder(root), [relative(root, locator)])
})

test('writes the same files as stock', async (t) => {
  const root = scratch()
  const stores = [await mountStore({ root }), await mountStore({ root }, stock.default)]
  await forAll(
    t,
    120,
    [fc.oneof(shortText, textOverBoundary), shortText, shortText],
    async (content, sessionId, suggestedName) => {
      const [mine, theirs] = await Promise.all(
        stores.map(({ save }) => save(content, { sessionId, suggestedName })),
      )
      assert.equal(dirname(mine.locator), dirname(theirs.locator))
      assert.equal(nameOf(mine.locator), nameOf(theirs.locator))
      assert.equal(mine.bytes, theirs.bytes)
      assert.ok(fs.readFileSync(mine.locator).equals(fs.readFileSync(theirs.locator)))
    },
  )
})

test('saves a Buffer as it was at the call', async (t) => {
  const { save } = await mountStore()
  const buffer = Buffer.alloc(3e6, Buffer.from([0xff, 0x0a, 0x41]))
  const expected = Buffer.from(buffer)
  const saving = save(buffer)
  buffer.fill(0)
  t.true(fs.readFileSync((await saving).locator).equals(expected))
})

test('saveTextFile gives a relative path for a relative root', async (t) => {
  const root = join('target', basename(scratch()))
  t.teardown(() => fs.rmSync(root, { recursive: true }))
  const { path, bytes } = await ours.saveTextFile({ root, sessionId: 's', suggestedName: 'a', content: 'é' })
  t.deepEqual([dirname(path), bytes, read(path)], [stock.sessionDir(root, 's'), 2, 'é'])
})

test('shortens a long name at a character, and keeps its extension', async (t) => {
  const { save } = await mountStore()
  for (const [character, kept] of [
    ['a', 238],
    ['中', 47],
    ['😀', 23],
  ]) {
    const { locator } = await save('text', { suggestedName: `${character.repeat(1e6)}.txt` })
    t.is(nameOf(locator), `${ours.encodeSegment(character.repeat(kept))}.txt`)
    t.is(read(locator), 'text')
  }
})

test('takes long paths, final dots and device names', async (t) => {
  const root = join(scratch(), ...Array(4).fill('长'.repeat(70)), 'ends.')
  const { save } = await mountStore({ root })
  for (const suggestedName of ['name.', 'NUL', 'a:stream']) {
    const { locator } = await save('text', { suggestedName })
    t.is(read(locator), 'text')
    t.true(locator.startsWith(root))
    t.is(locator.endsWith('.'), suggestedName === 'name.' && process.platform !== 'win32')
  }
})

test('a locator has no \\\\?\\ prefix, even if the root has', async (t) => {
  const root = scratch()
  const { save } = await mountStore({ root: toNamespacedPath(root) })
  t.true((await save('text')).locator.startsWith(root))
})

test('a field of the wrong type rejects, and is named', async (t) => {
  const { root, store } = await mountStore()
  const good = { owner: { sessionId: 's' }, suggestedName: 'a', content: 'b' }
  const cases = {
    input: undefined,
    sessionId: { ...good, owner: null },
    suggestedName: { ...good, suggestedName: 1 },
    content: { ...good, content: {} },
  }
  for (const [field, input] of Object.entries(cases)) {
    await t.throwsAsync(store.saveText(input), {
      instanceOf: TypeError,
      code: 'ERR_INVALID_ARG_TYPE',
      message: new RegExp(field),
    })
  }
  t.deepEqual(fs.readdirSync(root), [])
})

test("a filesystem failure has Node's shape", async (t) => {
  const root = join(scratch(), 'file')
  fs.writeFileSync(root, '')
  const error = await t.throwsAsync((await mountStore({ root })).save(lines(3e6)))
  t.like(error, {
    code: 'ENOTDIR',
    syscall: 'open',
    path: root,
    message: `ENOTDIR: not a directory, open '${root}'`,
  })
  t.true(error.errno < 0)
})

test('a bad setting fails at mount, and is named', async (t) => {
  const bad = {
    root: ['', 'a\0b', 5],
    cleanupPeriodDays: [-1, 1.5, '30d', '', NaN],
    maxTotalBytes: [-1, 0.5, 'lots', ''],
    fsync: ['yes'],
    readingCopy: [0],
  }
  for (const [key, values] of Object.entries(bad)) {
    for (const value of values)
      await t.throwsAsync(mountStore({ [key]: value }), { message: new RegExp(key) }, `${key}: ${value}`)
  }
})

test('store.config and store.root hold the validated settings', async (t) => {
  const { store } = await mountStore({ root: '~/x', maxTotalBytes: '2 GiB', fsync: null })
  t.deepEqual(store.config, {
    root: '~/x',
    cleanupPeriodDays: 0,
    maxTotalBytes: 2 ** 31,
    fsync: false,
    readingCopy: true,
  })
  t.is(store.root, join(homedir(), 'x'))
  t.is((await mountStore({ root: '~x' })).store.root, resolve('~x'))
})

test('a root is made when needed, and again after it is removed or renamed', async (t) => {
  const root = join(scratch(), 'a', 'b')
  const { save } = await mountStore({ root, fsync: true })
  t.false(fs.existsSync(dirname(root)))
  const first = await save('one')
  fs.renameSync(dirname(first.locator), join(root, 'moved'))
  t.is(read((await save('two')).locator), 'two')
  fs.rmSync(dirname(root), { recursive: true })
  t.is(read((await save('three')).locator), 'three')
})

testWith('links or junctions')('a session directory that is a link or a junction is refused', async (t) => {
  const [{ root, save }, elsewhere] = [await mountStore(), scratch()]
  const link = ours.sessionDir(root, 's')
  fs.symlinkSync(elsewhere, link, 'junction')
  await t.throwsAsync(save('secret'), { code: 'ELOOP', message: /symbolic link/ })
  t.deepEqual(fs.readdirSync(elsewhere), [])
})

test('a small save does not wait for huge ones, and the event loop turns', async (t) => {
  const { save } = await mountStore()
  const [huge, order] = [lines(100e6), []]
  const saves = [1, 2, 3].map(() => save(huge).then(() => order.push('huge')))
  await nextTurn()
  await Promise.all([...saves, save('small').then(() => order.push('small'))])
  t.is(order[0], 'small')
})

test('disposal waits for saves in flight, and the files stay', async (t) => {
  const { root, save, dispose } = await mountStore()
  const saves = Array.from({ length: 20 }, () => save(lines(1e6)))
  await dispose()
  t.is(filesUnder(root).filter((file) => file.endsWith('-tool.txt')).length, 20)
  await Promise.all(saves)
})

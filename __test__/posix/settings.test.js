// No slip in a setting costs a spill, and none goes unsaid.

import fs from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import test from 'ava'
import { inChild, node, start } from '../support/child.js'
import { lines, mountStore, outcome, plant, read, scratch } from '../support/store.js'

const { existsSync } = fs

async function saveTwice(config) {
  const { save, dispose } = await mountStore(config)
  const outcomes = [await outcome(save('one')), await outcome(save('two'))]
  await dispose()
  return outcomes.map(({ text, code }) => text ?? code)
}

async function heard(config, TMPDIR = scratch()) {
  const { stdout, stderr } = await start(node(saveTwice, config), { env: { TMPDIR } }).ended
  return { saved: JSON.parse(stdout), said: stderr.split('\n').slice(0, -1) }
}

test('an unknown key warns, names the nearest, and nothing expires', async (t) => {
  const [temp, root] = [scratch(), scratch()]
  const old = [plant(join(temp, 'dsh-spill-abc123')), plant(root)]
  const { saved, said } = await heard({ cleanupPeriodDay: 0 }, temp)
  t.deepEqual([saved, said.length], [['one', 'two'], 1])
  t.regex(said[0], /"cleanupPeriodDay"; the nearest is "cleanupPeriodDays".*removes nothing/)
  await heard({ root, cleanupPeriodDays: 1, fsnyc: true }, temp)
  t.true(old.every(existsSync))
})

test('with an unknown key, a quota refuses and makes no room, even when mounted again', async (t) => {
  const root = scratch()
  const old = plant(root, { bytes: 100 })
  const first = await mountStore({ root, maxTotalBytes: 150, cleanupPeriodDay: 0 })
  for (const { save } of [first, await mountStore(first.store.config)]) {
    await t.throwsAsync(save(lines(100)), { code: 'EDQUOT' })
  }
  t.true(existsSync(old))
  t.regex(first.warnings.join(), /cleanupPeriodDays/)
})

test("a store that is mounted with another's store.config keeps what that kept", async (t) => {
  const root = scratch()
  const old = plant(root)
  const { store } = await mountStore({ root })
  const again = await mountStore(store.config)
  await again.dispose()
  t.deepEqual([existsSync(old), again.store.config], [true, store.config])
})

test('a quoted value is as if unquoted', async (t) => {
  const config = {
    root: scratch(),
    cleanupPeriodDays: 30,
    maxTotalBytes: 5000,
    fsync: true,
    readingCopy: false,
  }
  const quoted = Object.fromEntries(Object.entries(config).map(([key, value]) => [key, String(value)]))
  t.deepEqual((await mountStore(quoted)).store.config, config)
})

test('variables in a root are expanded', async (t) => {
  t.is((await mountStore({ root: '$HOME/spill' })).store.root, join(homedir(), 'spill'))
  const saveUnder = async (root) => (await (await mountStore({ root })).save('text')).locator
  const SPILLS = scratch()
  const locator = await inChild(saveUnder, '${SPILLS}/a$b', { env: { SPILLS } })
  t.deepEqual([locator.startsWith(join(SPILLS, 'a$b')), read(locator)], [true, 'text'])
  await t.throwsAsync(mountStore({ root: '$NOT_SET_HERE/x' }), {
    message: /"root" starts with \$NOT_SET_HERE, which is not set/,
  })
})

test('a quota of 0 warns at mount, and refuses', async (t) => {
  const { saved, said } = await heard({ root: scratch(), maxTotalBytes: 0 })
  t.deepEqual(saved, ['EDQUOT', 'EDQUOT'])
  t.regex(said[0], /"maxTotalBytes" is 0/)
})

test('failed saves give one line on stderr, with the cause and the remedy', async (t) => {
  const { saved, said } = await heard({ root: join(import.meta.filename, 'spill') })
  t.deepEqual([saved, said.length], [['ENOTDIR', 'ENOTDIR'], 1])
  t.regex(said[0], /not saved \(ENOTDIR: .*\)\. Set root to a directory/)
})

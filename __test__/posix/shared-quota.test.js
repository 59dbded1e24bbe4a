// The quota and expiry, with several processes on one root.

import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { mock } from 'node:test'
import test from 'ava'
import { afterShell, inChild, node, start, traced } from '../support/child.js'
import { cli } from '../support/cli.js'
import { testWith } from '../support/needs.js'
import {
  bytesUnder,
  DAY,
  HOUR,
  ledgerOf,
  lines,
  modeOf,
  mountStore,
  outcome,
  plant,
  read,
  scratch,
  setAge,
} from '../support/store.js'

const { existsSync } = fs
const manySpills = (root, spill) =>
  Array.from({ length: 400 }, (_, n) => plant(root, { sessionId: `${n % 9}`, ...spill }))

async function saveOnce({ bytes, sessionId, ...config }) {
  return outcome((await mountStore(config)).save(lines(bytes), { sessionId }))
}

for (const [size, fill] of Object.entries({
  empty: () => {},
  large: (root) => manySpills(root, { bytes: 25_000 }),
})) {
  test(`processes that fill one ${size} root together stop at its bound`, async (t) => {
    const root = scratch()
    fill(root)
    const saveMany = async (root) => {
      const { save } = await mountStore({ root, maxTotalBytes: '10MB' })
      const saves = Array.from({ length: 120 }, () =>
        outcome(save(lines(100_000), { sessionId: `p${process.pid}` })),
      )
      return (await Promise.all(saves)).map(({ code, locator }) => code ?? fs.existsSync(locator))
    }
    const outcomes = (await Promise.all([1, 2, 3, 4].map(() => inChild(saveMany, root)))).flat()
    t.deepEqual([...new Set(outcomes)].toSorted(), ['EDQUOT', true])
    t.deepEqual([outcomes.filter((each) => each === true).length, bytesUnder(root)], [100, 10e6])
    t.deepEqual([modeOf(ledgerOf(root)), fs.statSync(ledgerOf(root)).size], ['600', 48])
  })
}

testWith('strace')(
  'a process that is killed as it names a file leaves no lock and no reservation',
  async (t) => {
    for (const earlier of [() => [], (root) => manySpills(root, { age: 0, bytes: 0 })]) {
      const config = { root: scratch(), maxTotalBytes: 1000, bytes: 1000 }
      earlier(config.root)
      const { status } = await start([
        ...traced('/dev/null', 'linkat', 'linkat:error=EIO:signal=KILL'),
        ...node(saveOnce, config),
      ]).ended
      t.true(status !== 0 && existsSync(ledgerOf(config.root)))
      t.like(await inChild(saveOnce, config), { bytes: 1000 })
    }
  },
)

test('a session is spared while its newest spill is under a day old, whoever saved it', async (t) => {
  const root = scratch()
  const { save } = await mountStore({ root, maxTotalBytes: 30 })
  const older = plant(root, { sessionId: 'other' })
  const newest = await inChild(saveOnce, { root, bytes: 10, sessionId: 'other' })
  const served = await save(lines(10), { sessionId: 'served' })
  for (const { locator } of [newest, served]) setAge(locator, 23 * HOUR)
  await t.throwsAsync(save('x'), { code: 'EDQUOT' })
  setAge(served.locator, 25 * HOUR)
  await save('x')
  t.deepEqual([older, newest.locator, dirname(served.locator)].map(existsSync), [true, true, false])
})

test('a save that fails as it writes removes nothing', async (t) => {
  const root = scratch()
  const old = plant(root, { bytes: 5e6 })
  t.like(
    await inChild(
      saveOnce,
      { root, maxTotalBytes: 6e6, bytes: 5e6 },
      { under: afterShell('ulimit -f 2048') },
    ),
    { code: 'EFBIG' },
  )
  t.true(existsSync(old))
})

testWith('strace')('nor does one that cannot be named', async (t) => {
  const root = scratch()
  const old = plant(root)
  const under = traced('/dev/null', 'linkat,renameat2', 'linkat:error=ENOSPC', 'renameat2:error=ENOSPC')
  t.like(await inChild(saveOnce, { root, maxTotalBytes: 10, bytes: 10 }, { under }), { code: 'ENOSPC' })
  t.true(existsSync(old))
})

test('the save after a prune succeeds, in a large root too', async (t) => {
  const { root, save } = await mountStore({ root: scratch(), maxTotalBytes: 4000 })
  manySpills(root, { age: 0 })
  await t.throwsAsync(save('x'), { code: 'EDQUOT' })
  await cli(['prune', '--root', root, '--session', '0'])
  t.like(await save(lines(450)), { bytes: 450 })
  await t.throwsAsync(save('x'), { code: 'EDQUOT' })
})

test('a ledger that is lost, damaged, out of date or replaced is rebuilt from the files', async (t) => {
  const elsewhere = join(scratch(), 'precious')
  fs.writeFileSync(elsewhere, 'precious')
  const mishaps = [
    (ledger) => fs.rmSync(ledger),
    (ledger) => fs.writeFileSync(ledger, 'x'.repeat(999)),
    (ledger, earlier) => fs.writeFileSync(ledger, earlier),
    (ledger) => (fs.rmSync(ledger), fs.symlinkSync(elsewhere, ledger)),
  ]
  for (const mishap of mishaps) {
    const { root, save } = await mountStore({ root: scratch(), maxTotalBytes: 100 })
    await save(lines(10))
    const earlier = fs.readFileSync(ledgerOf(root))
    await save(lines(80))
    mishap(ledgerOf(root), earlier)
    t.like(await inChild(saveOnce, { root, maxTotalBytes: 100, bytes: 11 }), { code: 'EDQUOT' })
    t.like(await save(lines(10)), { bytes: 10 })
  }
  t.is(read(elsewhere), 'precious')
})

test('a store with no quota keeps no ledger, and an emptied temp root goes with its ledger', async (t) => {
  const [root, TMPDIR] = [scratch(), scratch()]
  await inChild(saveOnce, { root, bytes: 1 })
  t.false(existsSync(ledgerOf(root)))
  await inChild(saveOnce, { maxTotalBytes: 9, bytes: 1 }, { env: { TMPDIR } })
  await cli(['prune', '--max-size', '0'], { TMPDIR })
  t.deepEqual(fs.readdirSync(TMPDIR), [])
})

test.serial('a jump of the clock that the monotonic clock did not see expires nothing', async (t) => {
  mock.timers.enable({ apis: ['setInterval', 'Date'], now: Date.now() })
  t.teardown(() => mock.timers.reset())
  const { root, save, dispose } = await mountStore({ root: scratch(), cleanupPeriodDays: 30 })
  const [live, expired] = [(await save('text')).locator, plant(root)]
  mock.timers.tick(90 * DAY)
  await dispose()
  t.deepEqual([live, expired].map(existsSync), [true, false])
})

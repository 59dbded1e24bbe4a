// The quota's lock, when another process keeps it, when several take turns, and when the filesystem has none.

import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { previewText } from 'dsh-spill-native/standalone'
import { node, start, traced } from '../support/child.js'
import { testWith } from '../support/needs.js'
import {
  bytesUnder,
  filesUnder,
  ledgerOf,
  lines,
  mountStore,
  outcome,
  plant,
  scratch,
} from '../support/store.js'

const STOP = 'kill -STOP $$'
/** To those who wait, the lock seems to change hands, so their patience lasts however slow the machine is. */
const KEEP_STAMPING = 'while touch "$0" 9>&-; do sleep 0.1 9>&-; done'

/** A process that has the lock, and `meanwhile` does that. Resolves to a function that ends it. */
async function holdLock(t, root, meanwhile) {
  const { child, ended } = start([
    'sh',
    '-c',
    `exec 9>>"$0"; flock 9; echo held; ${meanwhile}`,
    ledgerOf(root),
  ])
  const release = () => (child.kill('SIGKILL'), ended)
  t.teardown(release)
  await once(child.stdout, 'readable')
  return release
}

testWith('flock')('saves that wait for the lock hold up nothing else, and an abort ends one', async (t) => {
  const { root, save, stream } = await mountStore({ root: scratch(), maxTotalBytes: 1e6 })
  await save('first')
  const release = await holdLock(t, root, KEEP_STAMPING)
  const [controller, ended] = [new AbortController(), []]
  const waiting = Array.from({ length: 40 }, () => save('waits').then(() => ended.push('waiter')))
  const aborted = stream(ReadableStream.from(['aborted']), { signal: controller.signal })
  await (await mountStore()).save('no quota')
  await previewText(lines(9000), { maxBytes: 99 })
  setTimeout(() => controller.abort(), 50)
  await t.throwsAsync(aborted, { name: 'AbortError' })
  t.deepEqual(ended, [])
  await release()
  await Promise.all(waiting)
  t.is(bytesUnder(root), 41 * 5)
})

testWith('flock')(
  'in the end they go ahead, remove nothing and warn once, and the bound comes back',
  async (t) => {
    const root = scratch()
    const old = Array.from({ length: 300 }, () => plant(root))
    await (await mountStore({ root, maxTotalBytes: 3000 })).save('')
    const release = await holdLock(t, root, STOP)
    const { child, ended } = start(
      node(async (root) => {
        const { save } = await mountStore({ root, maxTotalBytes: 3000 })
        await Promise.all(Array.from({ length: 20 }, () => save('x'.repeat(10))))
        const stayUp = setInterval(() => {}, 1000)
        await new Promise((resolve) => (process.once('SIGUSR2', resolve), console.log('saved')))
        clearInterval(stayUp)
        await save('x'.repeat(10))
      }, root),
    )
    await once(child.stdout, 'readable')
    t.true(old.every(fs.existsSync) && bytesUnder(root) === 3200)
    await release()
    child.kill('SIGUSR2')
    t.regex((await ended).stderr, /^dsh-spill-native: another process.* keeps the lock.*\n$/)
    t.is(bytesUnder(root), 3000)
  },
)

testWith('strace')('a lock that changes hands is waited for, however long that takes', async (t) => {
  const root = scratch()
  const saveMany = async (root) => {
    const { save } = await mountStore({ root, maxTotalBytes: 800 })
    await Promise.all(Array.from({ length: 40 }, () => outcome(save('x'.repeat(10)))))
  }
  // A file is named under the lock, so the 80 that fit keep it busy for four seconds.
  const slowly = traced('/dev/null', 'linkat', 'linkat:delay_enter=50000')
  const ends = await Promise.all([1, 2, 3].map(() => start([...slowly, ...node(saveMany, root)]).ended))
  t.is(bytesUnder(root), 800)
  for (const { stderr } of ends) t.notRegex(stderr, /keeps the lock/)
})

for (const code of ['ENOLCK', 'EOPNOTSUPP']) {
  testWith('strace')(
    `where locks fail with ${code}, the bound holds for one process, which says so once`,
    async (t) => {
      const root = scratch()
      for (let n = 0; n < 10; n++) plant(root)
      const saveMany = async (root) => {
        const { save } = await mountStore({ root, maxTotalBytes: 100 })
        const outcomes = await Promise.all(Array.from({ length: 12 }, () => outcome(save('x'.repeat(10)))))
        return outcomes.filter((each) => each.locator).length
      }
      const under = traced(join(scratch(), 'log'), 'flock', `flock:error=${code}`)
      const { stdout, stderr } = await start([...under, ...node(saveMany, root)]).ended
      t.deepEqual([stdout, bytesUnder(root), filesUnder(root).length], ['10\n', 100, 11])
      t.is(stderr.match(/has no file locks/g).length, 1)
    },
  )
}

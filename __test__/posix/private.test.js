import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import test from 'ava'
import { sessionDir } from 'dsh-spill-native'
import { inChild, mounted, node, start } from '../support/child.js'
import { testWith } from '../support/needs.js'
import {
  copyOf,
  filesUnder,
  leaveRoot,
  modeOf,
  mountStore,
  NOBODY,
  outcome,
  read,
  scratch,
} from '../support/store.js'

async function modesUnder({ umask, configured }) {
  leaveRoot()
  process.umask(umask)
  const { save } = await mountStore(configured ? { root: join(process.env.TMPDIR, 'a', 'b') } : {})
  const refs = await Promise.all(Array.from({ length: 8 }, () => save('x'.repeat(3000))))
  const session = dirname(refs[0].locator)
  return [dirname(session), session, refs[0].locator, copyOf(refs[0])].map(modeOf)
}

test('directories are 0700 and files 0600, whatever the umask', async (t) => {
  for (const umask of [0, 0o777]) {
    for (const configured of [true, false])
      t.deepEqual(await inChild(modesUnder, { umask, configured }), ['700', '700', '600', '600'])
  }
})

test('a loose session directory is tightened, and a configured root is left as it is', async (t) => {
  const [target, root] = [scratch(), join(scratch(), 'link')]
  fs.symlinkSync(target, root)
  const session = sessionDir(root, 's')
  fs.mkdirSync(session)
  for (const dir of [target, session]) fs.chmodSync(dir, 0o777)
  t.is(dirname((await (await mountStore({ root })).save('text')).locator), session)
  t.deepEqual([target, session].map(modeOf), ['777', '700'])
})

test('a root that links to a removed directory is made again', async (t) => {
  const [target, root] = [join(scratch(), 'gone'), join(scratch(), 'link')]
  fs.symlinkSync(target, root)
  t.is(read((await (await mountStore({ root })).save('text')).locator), 'text')
  t.is(modeOf(target), '700')
})

testWith('root')("another user's session directory is refused", async (t) => {
  const { root, save } = await mountStore()
  fs.mkdirSync(sessionDir(root, 's'))
  fs.chownSync(sessionDir(root, 's'), NOBODY, NOBODY)
  await t.throwsAsync(save('secret'), { code: 'EACCES', message: /another user/ })
  t.deepEqual(filesUnder(root), [])
})

test('swapping the session directory for a link, over and over, leaks nothing', async (t) => {
  const [{ root, save }, elsewhere] = [await mountStore(), scratch()]
  const swap = ([session, elsewhere]) => {
    for (let n = 0; ; n++) {
      try {
        fs.renameSync(session, `${session}.${n}`)
        fs.symlinkSync(elsewhere, session)
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, n % 3)
        fs.unlinkSync(session)
      } catch {
        // The store got in between.
      }
    }
  }
  const swapper = start(node(swap, [sessionDir(root, 's'), elsewhere]))
  t.teardown(() => swapper.child.kill())
  for (let [refused, savedSince] = [0, 0]; refused < 500 || savedSince < 50;) {
    await save('secret').then(
      () => (savedSince += Math.sign(refused)),
      () => refused++,
    )
  }
  swapper.child.kill()
  await swapper.ended
  t.deepEqual(fs.readdirSync(elsewhere), [])
  const saved = filesUnder(root).filter((file) => file.endsWith('-tool.txt'))
  t.true(saved.length >= 50 && saved.every((file) => read(join(root, file)) === 'secret'))
})

async function replaceDefaultRoot(replacement) {
  const { store, save } = await mountStore({})
  const [first, elsewhere] = [store.root, scratch()]
  fs.rmdirSync(first)
  if (replacement === 'link') fs.symlinkSync(elsewhere, first)
  if (replacement === 'foreign') {
    fs.mkdirSync(first)
    fs.chownSync(first, NOBODY, NOBODY)
  }
  const { locator } = await save('secret')
  const root = dirname(dirname(locator))
  return {
    moved: root !== first,
    current: store.root === root,
    mode: modeOf(root),
    text: read(locator),
    leaked: filesUnder(elsewhere),
  }
}

for (const [replacement, tester] of [
  ['nothing', test],
  ['link', test],
  ['foreign', testWith('root')],
]) {
  tester(`a default root that is removed and replaced by: ${replacement}`, async (t) => {
    const expected = {
      moved: replacement !== 'nothing',
      current: true,
      mode: '700',
      text: 'secret',
      leaked: [],
    }
    t.deepEqual(await inChild(replaceDefaultRoot, replacement), expected)
  })
}

test('mounting creates nothing, and the default root comes when it is asked for', async (t) => {
  const [target, temp] = [scratch(), join(scratch(), 'link')]
  fs.symlinkSync(target, temp)
  const mount = async () => {
    const { store, dispose } = await mountStore({})
    await dispose()
    const { privateRoot } = await import('dsh-spill-native')
    return { before: fs.readdirSync(process.env.TMPDIR), roots: [store.root, privateRoot()] }
  }
  const { before, roots } = await inChild(mount, null, { env: { TMPDIR: temp } })
  t.deepEqual([before, roots[1], dirname(roots[0])], [[], roots[0], temp])
  t.regex(basename(roots[0]), /^dsh-spill-[A-Za-z0-9]{6}$/)
})

const mountAndSave = async () => outcome((await mountStore({})).save('text'))

test('it mounts, and saves, with a missing temp directory', async (t) => {
  t.is((await inChild(mountAndSave, null, { env: { TMPDIR: join(scratch(), 'missing') } })).text, 'text')
})

testWith('tmpfs mounts')('it mounts with a read-only temp directory', async (t) => {
  const TMPDIR = scratch()
  t.is(
    (await inChild(mountAndSave, null, { env: { TMPDIR }, under: mounted.tmpfs(TMPDIR, 'ro') })).code,
    'EROFS',
  )
})

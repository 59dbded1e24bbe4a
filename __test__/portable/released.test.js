// The two promises: a program written against a release keeps working, and what a release stored still opens.

import fs from 'node:fs'
import { dirname, join } from 'node:path'
import test from 'ava'
import * as native from 'dsh-spill-native/native'
import { lines, mountStore, read, scratch } from '../support/store.js'

/** Only ever add to this. */
const RELEASED = {
  '': `DEFAULT_ROOT_PREFIX ItemRetainer LocalSpillStore TextRetainer default describeOmitted discoverDefaultRoots
    encodeSegment formatRetentionNotice isErrno privateRoot retainText saveTextFile sessionDir sweepSpillRoots
    truncateWithoutSplittingSurrogatePair`,
  '/retention': `ItemRetainer TextRetainer describeOmitted formatRetentionNotice retainText
    truncateWithoutSplittingSurrogatePair`,
  '/policy': 'Config apply inject name',
  '/invariant': 'apply inject name',
  '/native': `DEFAULT_ROOT_PREFIX PruneProgress SpillQuota SpillWriter TextSurvey TextWindow activeDefaultRoot
    defaultRoot discoverDefaultRoots encodeSegment formatSize isSessionDirName list parseDuration parseSize prune
    sessionDirName utf8Length`,
}

test('every name that 0.1.0 exported is exported', async (t) => {
  for (const [entry, names] of Object.entries(RELEASED)) {
    const exported = await import(`dsh-spill-native${entry}`)
    t.deepEqual(
      names.split(/\s+/).filter((name) => !(name in exported)),
      [],
    )
  }
})

test('a program that paces the parts itself, as 0.1.0 had it do, gets the same results', async (t) => {
  const [path, text] = [scratch(), `${lines(3e6)}${'é'.repeat(2000)}`]
  const options = {
    path,
    defaultRoot: false,
    sessionId: 's',
    suggestedName: 'a',
    fsync: false,
    readingCopy: true,
  }
  const writer = new native.SpillWriter(options, text.length, new native.SpillQuota(1e7))
  const [window, survey, flushes] = [new native.TextWindow(6, 4), new native.TextSurvey(80), []]
  for (let at = 0; at < text.length; at += 30_000) {
    const [slice, following] = [text.slice(at, at + 30_000), Math.max(0, text.length - at - 30_000)]
    if (writer.append(slice, true)) flushes.push(writer.flush(following))
    window.push(slice, true, following)
    survey.push(slice, true, following)
  }
  const [saved, ...flushed] = await Promise.all([writer.finish(), ...flushes])
  t.deepEqual(flushed, Array(11).fill(true))
  t.true(read(saved.path) === text && read(saved.readingCopy).replaceAll('↩\n', '') === text)
  t.deepEqual([saved.bytes, survey.total, native.utf8Length(text, true)], Array(3).fill(3_004_000))
  t.deepEqual(window.finish(), ['a lineéé', 3_003_990])
  t.deepEqual(survey.preview(31), ['a line of ordinary tool output\n', 3_003_969])

  const failing = new native.SpillWriter({ ...options, path: saved.path }, 0)
  t.false(await failing.flush(0))
  t.like(await failing.finish(), { code: 'ENOTDIR', syscall: 'open', refused: false })
})

test('a root in format 1 is listed, is added to, and stays as it was', async (t) => {
  const root = scratch()
  const stored = {
    '0123456789ab-bash.txt': `\ufeff中\r\n${'x'.repeat(2001)}`,
    '0123456789ab.readable.txt': `\ufeff中\r\n${'x'.repeat(1997)}↩\nxxxx`,
    'ba9876543210-~4E2D': '',
  }
  const session = join(root, 'session-043a718774c5')
  fs.mkdirSync(session, { mode: 0o700 })
  for (const [name, text] of Object.entries(stored)) fs.writeFileSync(join(session, name), text)

  const { sessions } = await native.list({ roots: [{ path: root, pruneWhenEmpty: false }] })
  t.like(sessions, [{ path: session, fileCount: 3, bytes: 4022 }])
  const { save, dispose } = await mountStore({ root, cleanupPeriodDays: 30, maxTotalBytes: 5000 })
  t.is(dirname((await save('new')).locator), session)
  await dispose()
  for (const [name, text] of Object.entries(stored)) t.is(read(join(session, name)), text)
})

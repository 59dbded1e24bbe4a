// The two promises: a program written against a release keeps working, and what a release stored still opens.

import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import test from 'ava'
import * as native from 'dsh-spill-native/native'
import { cli } from '../support/cli.js'
import { testWith } from '../support/needs.js'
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

/** What the second release added. */
const ADDED = {
  '/digest': 'Config apply inject name',
  '/standalone': 'openSpills previewText',
  '/native': `ShellFile TextPreview TextStream ensureDefaultRoot openShellFile retainChunk retainText saveText
    surveyText`,
}

test('every name that a release exported is exported', async (t) => {
  for (const [entry, names] of [RELEASED, ADDED].flatMap(Object.entries)) {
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

test('a program that saves and previews as the second release had it do gets what it asked for', async (t) => {
  const [root, content] = [scratch(), `${lines(30_000)}\nerror: buried\n${lines(30_000)}`]
  const options = { root, sessionId: 's', suggestedName: 'a', preview: { style: 'digest', maxBytes: 900 } }
  const { path, bytes, preview } = await native.saveText({ ...options, content, record: 'any bytes' })
  const [shown, omitted] = preview.render(900)
  t.deepEqual([read(path), bytes, preview.bytes, preview.lines], [content, 60_015, 60_015, 1937])
  t.regex(shown, /^\[\.\.\. lines \d+-\d+ omitted.* \.\.\.\]\n[^]*^error: buried$/m)
  t.true(shown.length <= 900 && omitted > 59_000)
  const scope = { roots: [{ path: root, pruneWhenEmpty: false }], withRecords: true }
  t.is((await native.list(scope)).sessions[0].record, 'any bytes')

  const stream = new native.TextStream({ preview: options.preview })
  await stream.write(content)
  t.deepEqual((await stream.finish()).preview.render(900), [shown, omitted])
})

testWith('a child Node')('a root in format 2 keeps its records, and its ledger still counts', async (t) => {
  const root = scratch()
  const session = join(root, 'session-043a718774c5')
  const record = { version: 1, tool: 'bash', command: 'make', exitCode: 2, failed: true, sessionId: 's' }
  const totals = Buffer.from(new BigUint64Array([900n, 1n, 7n, 900n, 0n]).buffer)
  const stored = {
    [join(session, '0123456789ab-bash.txt')]: 'x'.repeat(810),
    [join(session, '0123456789ab.record.json')]: `${JSON.stringify(record)}\n`,
  }
  fs.mkdirSync(session, { mode: 0o700 })
  for (const [path, text] of Object.entries(stored)) fs.writeFileSync(path, text, { mode: 0o600 })
  const ledger = Buffer.concat([totals, createHash('sha256').update(totals).digest().subarray(0, 8)])
  fs.writeFileSync(join(root, process.getuid ? `.quota-${process.getuid()}` : '.quota'), ledger, {
    mode: 0o600,
  })

  const { save, dispose } = await mountStore({ root, maxTotalBytes: 1000 })
  await t.throwsAsync(save('y'.repeat(200)), { code: 'EDQUOT' })
  await save('new')
  await dispose()
  const { files } = (await cli(['list', '--root', root, '--failed', '--json'])).json
  t.like(files, [{ bytes: 810, record: { command: 'make', exitCode: 2 } }])
  t.like((await cli(['stats', '--root', root, '--json'])).json, {
    spills: 2,
    spilledBytes: 813,
    shownBytes: 0,
  })
  for (const [path, text] of Object.entries(stored)) t.is(read(path), text)
})

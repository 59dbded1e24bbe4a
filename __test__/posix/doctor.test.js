// Profiles here are written by hand. installed/routes.test.js runs doctor on the real harness's.

import fs from 'node:fs'
import { join } from 'node:path'
import test from 'ava'
import { PROJECT } from '../support/child.js'
import { cli } from '../support/cli.js'
import { scratch } from '../support/store.js'

async function checkProfile(patch, { bundle = true, homePatch } = {}) {
  const home = scratch()
  const dir = join(home, 'profiles', 'web')
  fs.mkdirSync(join(dir, 'node_modules'), { recursive: true })
  fs.symlinkSync(PROJECT, join(dir, 'node_modules', 'dsh-spill-native'))
  const bundles = ['@deepseek-ai/dsh-base', ...(bundle ? ['dsh-spill-native'] : [])]
  fs.writeFileSync(join(dir, 'package.json'), JSON.stringify({ dsh: { profile: { bundles } } }))
  fs.writeFileSync(join(dir, 'cordis.patch.yml'), patch)
  if (homePatch) fs.writeFileSync(join(home, 'cordis.patch.yml'), homePatch)
  const { status, json } = await cli(['doctor', '--json'], { DSH_HOME: home })
  return { ...json.findings.at(-1), exit: status, home, findings: json.findings }
}

test('passes on a new machine, and leaves nothing behind', async (t) => {
  const env = { DSH_HOME: join(scratch(), 'not yet'), TMPDIR: scratch() }
  const { status, stdout } = await cli(['doctor'], env)
  t.is(status, 0)
  for (const line of [
    /ok +binary: loads/,
    /spill: writable/,
    /spill: private/,
    /spill: [\d.]+ \w+ free/,
    /warn +profiles: none/,
  ])
    t.regex(stdout, line)
  t.deepEqual([fs.existsSync(env.DSH_HOME), fs.readdirSync(env.TMPDIR)], [false, []])
})

test('fails on a root that cannot be written or is not private', async (t) => {
  const open = scratch()
  fs.chmodSync(open, 0o777)
  for (const [root, finding] of [
    [import.meta.filename, /fail .*ENOTDIR.*\n +To mend/],
    [open, /fail .*not private.*\n +To mend: .*chmod go-w/],
  ]) {
    const { status, stdout } = await cli(['doctor', '--root', root])
    t.is(status, 1)
    t.regex(stdout, finding)
  }
})

test('reports a binary that does not load', async (t) => {
  const { status, stdout } = await cli(['doctor'], {
    NAPI_RS_NATIVE_LIBRARY_PATH: join(scratch(), 'missing.node'),
  })
  t.is(status, 1)
  t.regex(stdout, /fail +binary: dsh-spill-native has no working binary/)
})

test('says which store a profile has on, and checks its root', async (t) => {
  t.like(await checkProfile('[]', { bundle: false }), {
    exit: 0,
    status: 'warn',
    message: 'the stock store is on',
  })
  const { home, message } = await checkProfile('')
  t.is(
    message,
    `dsh-spill-native is on, as the row spill-native; spills go to ${join(home, 'spill')} and expire after 30 days`,
  )

  const root = scratch()
  const moved = await checkProfile(`\ufeff- id: spill-native\r\n  config:\r\n    root: ${root}\r\n`)
  t.true(moved.message.endsWith(`${root} and never expire`))
  t.true(moved.findings.some((finding) => finding.subject === `root ${root}`))
})

test('points out a root left on the disabled row', async (t) => {
  const patch = '- id: spill-local\n  config: { root: /data/spill }'
  for (const finding of [await checkProfile(patch), await checkProfile('[]', { homePatch: patch })]) {
    t.like(finding, {
      exit: 1,
      message: 'root /data/spill is set on the disabled row spill-local, where the harness ignores it',
    })
    t.regex(finding.remedy, /move it to the row spill-native in .*cordis\.patch\.yml/)
  }
})

test('each remedy names the patch file that has the last word', async (t) => {
  const stray = '- { id: spill-local, config: { root: /data/spill } }'
  for (const patch of [
    stray,
    '- { id: spill-local, disabled: false }',
    '- { id: spill-native, disabled: true }',
    '- { id: spill-native, config: { fsync: 1 } }',
  ]) {
    const inProfile = await checkProfile(patch)
    t.true(inProfile.remedy.endsWith(` in ${join(inProfile.home, 'profiles', 'web', 'cordis.patch.yml')}`))
    const inHome = await checkProfile('[]', { homePatch: patch })
    t.true(inHome.remedy.endsWith(` in ${join(inHome.home, 'cordis.patch.yml')}`))
  }

  const { home, remedy } = await checkProfile(stray, { homePatch: '- { id: spill-native, config: {} }' })
  const [from, to] = [join(home, 'profiles', 'web', 'cordis.patch.yml'), join(home, 'cordis.patch.yml')]
  t.is(remedy, `move it from ${from} to the row spill-native in ${to}`)
})

test('points out a setting that the store would refuse, and leaves expressions alone', async (t) => {
  const bad = { root: '""', cleanupPeriodDays: '30d', maxTotalBytes: 'lots', fsync: 'yes', readingCopy: 0 }
  for (const [key, value] of Object.entries(bad)) {
    const { exit, message } = await checkProfile(`- { id: spill-native, config: { ${key}: ${value} } }`)
    t.is(exit, 1)
    t.regex(message, new RegExp(`"${key}".* will not boot`))
  }
  const good = '- { id: spill-native, config: { maxTotalBytes: 2 GiB, cleanupPeriodDays: !!js 6 * 7 } }'
  t.like(await checkProfile(good), { exit: 0, status: 'ok' })
})

test('points out two stores, none, and a patch that does not parse', async (t) => {
  t.regex((await checkProfile('- { id: spill-local, disabled: false }')).message, /both .* will not boot/)
  t.regex((await checkProfile('- { id: spill-native, disabled: true }')).message, /no local spill store/)
  t.regex((await checkProfile('- id: [')).message, /cannot read .*cordis\.patch\.yml/)
})

// doctor against the real `dsh`, on profiles that are written by hand.

import fs from 'node:fs'
import { delimiter, join } from 'node:path'
import test from 'ava'
import { PROJECT } from '../support/child.js'
import { cli } from '../support/cli.js'
import { installHarness } from '../support/harness.js'
import { scratch } from '../support/store.js'

let PATH

test.before(async () => {
  PATH = join(await installHarness(), 'node_modules', '.bin') + delimiter + process.env.PATH
})

function writeProfile(home, name, patch, withOurs) {
  const dir = join(home, 'profiles', name)
  fs.mkdirSync(join(dir, 'node_modules'), { recursive: true })
  if (withOurs) fs.symlinkSync(PROJECT, join(dir, 'node_modules', 'dsh-spill-native'))
  const bundles = ['@deepseek-ai/dsh-base', ...(withOurs ? ['dsh-spill-native'] : [])]
  fs.writeFileSync(join(dir, 'package.json'), JSON.stringify({ dsh: { profile: { bundles } } }))
  fs.writeFileSync(join(dir, 'cordis.patch.yml'), patch)
}

/** Resolves to the first failure, or else the last finding. */
async function checkProfile(patch, { bundle = true, homePatch, home = scratch() } = {}) {
  writeProfile(home, 'web', patch, bundle)
  if (homePatch !== undefined) fs.writeFileSync(join(home, 'cordis.patch.yml'), homePatch)
  const {
    status,
    json: { findings },
  } = await cli(['doctor', '--json'], { DSH_HOME: home, PATH })
  return {
    ...(findings.find((finding) => finding.status === 'fail') ?? findings.at(-1)),
    exit: status,
    home,
    findings,
  }
}

test('says which store a profile has on, and checks its root', async (t) => {
  t.like(await checkProfile('[]', { bundle: false }), {
    exit: 0,
    status: 'warn',
    message: 'the stock store is on',
  })
  const { home, message } = await checkProfile('[]')
  t.is(
    message,
    `dsh-spill-native is on, as the row spill-native; spills go to ${join(home, 'spill')} and never expire`,
  )

  const rootless = await checkProfile('- { id: spill-native, config: { fsync: true } }')
  t.is(rootless.message, message.replace(home, rootless.home))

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
  t.regex((await checkProfile('- id: [')).message, /failed to parse .*cordis\.patch\.yml/)
})

const OUR_POLICY = '- insert: [{ id: ours, name: dsh-spill-native/policy, config: { maxInlineBytes: 9000 } }]'

const SLIPS = {
  'a misspelt key': [
    '- { id: spill-native, config: { cleanupPeriodDay: 0 } }',
    /"cleanupPeriodDay".*"cleanupPeriodDays"/,
  ],
  'a misspelt key of the row': ['- { id: spill-native, confg: { fsync: true } }', /unknown key "confg"/],
  'a misspelt key of the stock policy': [
    '- { id: spill-policy, config: { maxInlineByte: 9 } }',
    /"maxInlineBytes"/,
  ],
  'an empty patch file': ['', /will not boot/],
  'a patch file of comments': ['# nothing yet\n', /will not boot/],
  'a stock policy with no cap': ['- { id: spill-policy, config: {} }', /no cap/],
  'our policy with no cap': ['- insert: [{ id: ours, name: dsh-spill-native/policy }]', /no cap/],
  'a quota of 0': ['- { id: spill-native, config: { maxTotalBytes: 0 } }', /every save is refused/],
  'a cap with a unit': [
    '- { id: spill-policy, config: { maxInlineBytes: 50KB } }',
    /refuses maxInlineBytes: "50KB"/,
  ],
  'settings for no row': ['- { id: spill-nativ, config: { fsync: true } }', /spill-nativ does not exist/],
  'settings for a row that is off': [
    '- { id: spill-policy, disabled: true, config: { maxInlineBytes: 9 } }',
    /disabled row spill-policy/,
  ],
  'a row inserted twice': [`${OUR_POLICY}\n${OUR_POLICY}`, /two rows have the id ours/],
}

for (const [slip, [patch, cause]] of Object.entries(SLIPS)) {
  test(`names the file, the cause and the remedy for ${slip}`, async (t) => {
    const { exit, message, remedy, home } = await checkProfile('[]', { homePatch: patch })
    t.is(exit, 1)
    t.regex(message, cause)
    t.true(remedy.includes(join(home, 'cordis.patch.yml')))
  })
}

test('a home patch may set our row for the profiles that have it, but not insert one into the others', async (t) => {
  const beside = (homePatch) => {
    const home = scratch()
    writeProfile(home, 'plain', '[]', false)
    return checkProfile('[]', { home, homePatch })
  }
  t.like(await beside('- { id: spill-native, config: { fsync: "true" } }'), { exit: 0 })
  const { exit, subject, message } = await beside(OUR_POLICY)
  t.deepEqual([exit, subject], [1, 'profile plain'])
  t.regex(message, /needs dsh-spill-native\/policy, which this profile lacks/)
})

test('a bundle whose patch is a list is left to the harness', async (t) => {
  const home = scratch()
  writeProfile(home, 'listed', '[]', false)
  const dir = join(home, 'profiles', 'listed')
  const bundle = join(dir, 'node_modules', 'other')
  fs.mkdirSync(bundle)
  fs.writeFileSync(
    join(bundle, 'package.json'),
    JSON.stringify({ name: 'other', dsh: { bundle: { patch: ['a.yml'] } } }),
  )
  fs.writeFileSync(join(bundle, 'a.yml'), '[]')
  fs.writeFileSync(join(dir, 'package.json'), JSON.stringify({ dsh: { profile: { bundles: ['other'] } } }))
  const { findings } = await checkProfile('[]', { home })
  t.true(findings.some(({ subject }) => subject === 'profile listed'))
  t.like(findings.at(-1), { subject: 'profile web', status: 'ok' })
})

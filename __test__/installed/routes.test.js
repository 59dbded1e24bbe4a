// The real `dsh`, with the packed package installed by each route, against a scripted model.

import fs from 'node:fs'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import ava from 'ava'
import { PROJECT, run } from '../support/child.js'
import { snippet } from '../support/docs.js'
import {
  bundleUser,
  installHarness,
  overrideHarness,
  pack,
  STOCK_PACKAGES,
  User,
  workspace,
} from '../support/harness.js'
import { serve } from '../support/npm-registry.js'
import { noticeOf } from '../../support/registry.ts'
import {
  copyOf,
  filesUnder,
  HINT,
  ledgerOf,
  linesOfCopy,
  modeOf,
  plant,
  read,
  scratch,
} from '../support/store.js'

const test = ava.serial
const SEQUENCE = Array.from({ length: 12_000 }, (_, n) => `${n + 1}\n`).join('')
const SWITCH_POLICY = snippet('docs/configuration.md', 'yaml', 'spill-native-policy')
const DIGEST_OFF = snippet('docs/configuration.md', 'yaml', 'spill-digest\n  disabled')

let harness, overridden, tarball

test.before(async () => {
  ;[harness, tarball] = await Promise.all([installHarness(), pack()])
  overridden = await overrideHarness(harness, `file:${tarball}`)
})

const ROUTES = {
  bundle: {
    install: bundleUser,
    root: (user) => join(user.home, 'spill'),
    row: 'spill-native',
    policy: 'dsh-spill-native/policy',
    doctor: (user) => user.plugin('exec', 'dsh-spill-native', 'doctor'),
  },
  override: {
    install: async () => new User(overridden),
    root: (user) => join(user.temp, 'dsh-spill-'),
    row: 'spill-local',
    policy: '@deepseek-ai/dsh-spill-local/policy',
    doctor: (user) => user.run(['dsh-spill-native', 'doctor']),
  },
}

const count = (call) => call('bash', { command: 'seq 1 12000', description: 'Count' })
const runCode = (call, code) => call('run_code', { code, description: 'Compute' })

/** Only our store writes a reading copy. */
async function assertOurStoreSpills(t, user) {
  const shown = await user.session((call) => runCode(call, `return 'x'.repeat(60000)`), {
    DSH_TOOLS_MODE: 'code',
  })
  t.is(linesOfCopy(copyOf({ retrievalHint: shown })).get(1), 'x'.repeat(60_000))
}

function sessionLog({ home }) {
  let [rest, log] = [fs.readFileSync(join(home, 'sessions', filesUnder(join(home, 'sessions'))[0])), '']
  while (rest.length > 0) {
    const { buffer, engine } = zstdDecompressSync(rest, { info: true })
    ;[rest, log] = [rest.subarray(engine.bytesWritten), log + buffer]
  }
  return log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
}

/** Finds NEEDLE in the middle of a result with `grep`, then reads its line with `read`. */
async function findNeedle(t, call, expression) {
  const path = copyOf({ retrievalHint: await runCode(call, `return ${expression}`) })
  const [, line] = /^Line (\d+): .*NEEDLE-42/m.exec(await call('grep', { path, pattern: 'NEEDLE-42' }))
  const shown = await call('read', { file_path: path, offset: Number(line), limit: 1 })
  t.regex(shown, /NEEDLE-42/)
  t.notRegex(shown, /truncated/)
}

for (const [name, route] of Object.entries(ROUTES)) {
  for (const policy of ['stock', 'our']) {
    test(`${name}, ${policy} policy: a result spills for read and grep, and so does the log's copy of a sub-call`, async (t) => {
      const user = await route.install()
      if (policy === 'our') user.patch(SWITCH_POLICY.replace(ROUTES.bundle.policy, `'${route.policy}'`))
      else if (name === 'bundle') user.patch(DIGEST_OFF)
      fs.writeFileSync(join(user.cwd, 'big.txt'), `${'wide '.repeat(8)}\n`.repeat(2000))
      const script = async (call) => {
        const shown = await count(call)
        const { locator, hint } = noticeOf(shown)
        t.true(Buffer.byteLength(shown) <= 50_000 && locator.startsWith(route.root(user)))
        t.deepEqual([read(locator), modeOf(locator), hint], [SEQUENCE, '600', HINT])
        t.regex(await call('read', { file_path: locator, offset: 6000, limit: 1 }), /^6000: 6000$/m)
        t.regex(await call('grep', { path: locator, pattern: '^6001$' }), /^Line 6001: 6001$/m)
        t.is(shown.includes('of 12000 omitted'), policy === 'our')
        return runCode(call, `return (await tools.read({ file_path: 'big.txt' })).lines.length`)
      }
      const linesRead = await user.session(script, { DSH_TOOLS_MODE: 'both' })

      const [{ text }] = sessionLog(user).find((event) => event.type === 'tool/code-dispatch').data.content
      const { locator } = noticeOf(text)
      t.true(locator.startsWith(route.root(user)) && locator.endsWith('-read.txt'))
      t.true(read(locator).includes(`\n${linesRead}: wide`))
      t.is(text.includes(' omitted ...]'), policy === 'our')
    })
  }

  test(`${name}: the middle of one-line JSON, of Chinese and of text with a NUL is found and read`, async (t) => {
    const user = await route.install()
    const script = async (call) => {
      await findNeedle(
        t,
        call,
        `JSON.stringify(Array.from({ length: 2e5 }, (_, n) => ({ n, id: n === 1e5 ? 'NEEDLE-42' : 'hay' + n })))`,
      )
      await findNeedle(t, call, `'没有空格的中文'.repeat(5e4) + 'NEEDLE-42' + '没有空格的中文'.repeat(5e4)`)
      await findNeedle(t, call, String.raw`'\0' + 'hay\n'.repeat(5e4) + 'NEEDLE-42\n' + 'hay\n'.repeat(5e4)`)
    }
    await user.session(script, { DSH_TOOLS_MODE: 'both' })
    t.regex(await route.doctor(user), /profile headless: dsh-spill-native is on/)
  })
}

const patchRow = (id, setting) => `- id: ${id}\n  config:\n    ${setting}\n`
const isDigest = (shown) => /a selection from its \d+ lines\.\)$/.test(shown)

test('one install command turns the digest on, in front of a stock policy that never spills it again', async (t) => {
  const user = await ROUTES.bundle.install()
  await user.session(async (call) => {
    const shown = await call('bash', {
      command: 'seq 6000; echo error: buried; seq 6000; exit 3',
      description: 'Fail',
    })
    const { preview, locator } = noticeOf(shown)
    t.true(isDigest(shown) && shown.length < 16_000 && preview.endsWith('\n[exit code: 3]'))
    const [, last, after] = /-(\d+) omitted.*\n((?:\d+\n)*)error: buried\n/.exec(preview)
    const offset = Number(last) + after.split('\n').length
    t.regex(await call('read', { file_path: locator, offset, limit: 1 }), /^6001: error: buried$/m)
  })
  t.is(filesUnder(ROUTES.bundle.root(user)).filter((file) => file.endsWith('.txt')).length, 1)
})

test("the digest spills at the stock row's cap, whatever it is", async (t) => {
  const user = await ROUTES.bundle.install()
  for (const [setting, cap] of [
    ['maxInlineBytes: 3000', 3000],
    ['maxInlineBytes: 60000', 60_000],
    ['maxInlineTokens: 1004', 4000],
  ]) {
    user.patch(patchRow('spill-policy', setting))
    await user.session(async (call) => {
      const print = (bytes) => call('bash', { command: `seq 20000 | head -c ${bytes}`, description: 'Print' })
      const [fitting, over] = [await print(cap), await print(cap + 1)]
      t.true(fitting.length === cap && isDigest(over) && over.length <= Math.min(cap, 16_000), setting)
    })
  }
})

test("the docs' settings take effect, and their alias runs", async (t) => {
  const user = await ROUTES.bundle.install()
  user.patch(
    ['maxTotalBytes', 'maxPreviewBytes'].map((key) => snippet('docs/configuration.md', 'yaml', key)).join(''),
  )
  const command = 'seq 6000; exit 1'
  const shown = await user.session((call) => call('bash', { command, description: 'Fail' }))
  t.true(isDigest(shown) && shown.length <= 8000 && fs.existsSync(ledgerOf(ROUTES.bundle.root(user))))
  await ROUTES.bundle.doctor(user)

  const HOME = scratch()
  fs.symlinkSync(user.home, join(HOME, '.dsh'))
  const pasted = snippet('docs/command-line.md', 'sh', 'alias').replace('| less', '')
  t.is(await user.run(['sh', '-c', pasted], { HOME }), read(noticeOf(shown).locator))
})

test("the docs' lines add the digest to an override", async (t) => {
  const user = await ROUTES.override.install()
  user.patch(snippet('docs/install.md', 'yaml', '/digest'))
  t.true(isDigest(await user.session(count)))
  await ROUTES.override.doctor(user)
})

test('each row can be turned off alone', async (t) => {
  const user = await ROUTES.bundle.install()
  user.patch('- id: spill-native\n  disabled: true\n- id: spill-local\n  disabled: false\n')
  const shown = await user.session(count)
  t.true(isDigest(shown) && noticeOf(shown).locator.startsWith(user.temp))
  user.patch('- id: spill-policy\n  disabled: true\n')
  t.is(await user.session(count), SEQUENCE)
})

test('a read at the first omitted line continues where the head stopped', async (t) => {
  const user = await ROUTES.bundle.install()
  user.patch(SWITCH_POLICY)
  const script = async (call) => {
    for (const [ending, last] of [
      ['\n', '\n'],
      ['\r\n', '\r\n'],
      ['\n', ''],
    ]) {
      const code = `return Array.from({ length: 9000 }, (_, n) => '😀 row ' + (n + 1)).join(${JSON.stringify(ending)}) + ${JSON.stringify(last)}`
      const shown = await runCode(call, code)
      const around = /row (\d+)\r?\n\[\.\.\. lines (\d+)-(\d+) of (\d+) omitted \.\.\.\]\n😀 row (\d+)/.exec(
        shown,
      )
      const [headEnd, first, final, total, tailStart] = around.slice(1).map(Number)
      const resumed = await call('read', { file_path: noticeOf(shown).locator, offset: first, limit: 1 })
      t.true(resumed.includes(`\n${first}: 😀 row ${headEnd + 1}\n`) && resumed.includes(`of ${total}.`))
      t.is(final, tailStart - 1)
    }
  }
  await user.session(script, { DSH_TOOLS_MODE: 'both' })
})

test('an override with no root expires old spills in the temp directory, unless it is told not to', async (t) => {
  const user = await ROUTES.override.install()
  const old = plant(join(user.temp, 'dsh-spill-abc123'))
  user.patch(patchRow('spill-local', 'cleanupPeriodDays: 0'))
  t.true(noticeOf(await user.session(count)).locator.startsWith(user.temp) && fs.existsSync(old))
  await ROUTES.override.doctor(user)
  user.patch('[]')
  await user.session(count)
  t.false(fs.existsSync(old))
})

test('the bundle expires nothing unless asked, and removing it brings stock back and keeps the spills', async (t) => {
  const user = await ROUTES.bundle.install()
  const [old, ofStock] = [plant(ROUTES.bundle.root(user)), plant(join(user.temp, 'dsh-spill-abc123'))]
  const { locator } = noticeOf(await user.session(count))
  t.true(fs.existsSync(old) && fs.existsSync(ofStock))
  user.patch(snippet('docs/configuration.md', 'yaml', 'maxTotalBytes'))
  t.true(noticeOf(await user.session(count)).locator.startsWith(ROUTES.bundle.root(user)))
  t.false(fs.existsSync(old))
  await ROUTES.bundle.doctor(user)
  user.patch(snippet('docs/install.md', 'yaml', '[]'))
  await user.plugin('remove', 'dsh-spill-native')
  t.true(noticeOf(await user.session(count)).locator.startsWith(user.temp))
  t.is(read(locator), SEQUENCE)
})

test('removing and adding upgrades to a tarball of the same name, and keeps settings and spills', async (t) => {
  const [user, dir, root] = [new User(harness), workspace(), scratch()]
  const file = join(dir, 'same-name.tgz')
  fs.copyFileSync(tarball, file)
  await user.plugin('add', file)
  user.patch(`- id: spill-native\n  config:\n    root: ${root}\n`)
  const { locator } = noticeOf(await user.session(count))

  await run(['tar', '-xzf', file], { cwd: dir })
  await run(['npm', 'pkg', 'set', 'version=99.0.0'], { cwd: join(dir, 'package') })
  await run(['tar', '-czf', file, 'package'], { cwd: dir })
  await user.plugin('remove', 'dsh-spill-native')
  await user.plugin('add', file)

  t.regex(await user.plugin('exec', 'dsh-spill-native', '--version'), /^99\.0\.0$/m)
  t.true(noticeOf(await user.session(count)).locator.startsWith(root))
  t.is(read(locator), SEQUENCE)
})

test("an override replaces both packages, and keeps the user's root and what is in it", async (t) => {
  const [user, root] = [new User(overridden), scratch()]
  const old = plant(root)
  user.patch(`- id: spill-local\n  config:\n    root: ${root}\n`)
  t.true(noticeOf(await user.session(count)).locator.startsWith(root))
  t.true(fs.existsSync(old))
  const copies = filesUnder(overridden).filter((file) =>
    STOCK_PACKAGES.some((name) => file.endsWith(`${name}/package.json`)),
  )
  t.deepEqual(
    copies.map((file) => JSON.parse(read(join(overridden, file))).name),
    ['dsh-spill-native', 'dsh-spill-native'],
  )
})

test('the published shape installs with scripts off, by npm and by dsh plugin add', async (t) => {
  const staged = workspace()
  await run([process.execPath, 'scripts/stage.ts', PROJECT, staged, '--partial'])
  t.deepEqual(
    filesUnder(join(staged, 'main')).filter((file) => file.endsWith('.node')),
    [],
  )
  const platforms = fs.readdirSync(join(staged, 'platforms')).map((name) => join(staged, 'platforms', name))
  const { version, packages } = JSON.parse(read(join(PROJECT, 'package-lock.json')))
  const isShipped = (dir) => dir !== '' && !packages[dir].dev
  const dependencies = Object.keys(packages)
    .filter(isShipped)
    .map((dir) => join(PROJECT, dir))
  const registry = `--registry=${await serve([join(staged, 'main'), ...platforms, ...dependencies])}`

  await assertOurStoreSpills(
    t,
    new User(await overrideHarness(harness, `npm:dsh-spill-native@${version}`, registry)),
  )
  const user = new User(harness)
  await user.plugin('add', 'dsh-spill-native', '--ignore-scripts', registry)
  await assertOurStoreSpills(t, user)
})

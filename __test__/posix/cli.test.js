import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import test from 'ava'
import { start, traced } from '../support/child.js'
import { BIN, cli } from '../support/cli.js'
import { testWith } from '../support/needs.js'
import { DAY, filesUnder, HOUR, plant, scratch } from '../support/store.js'

const { existsSync } = fs

function threeSpills() {
  const root = scratch()
  const files = [
    ['a', 10 * DAY],
    ['b', 5 * DAY],
    ['a', 2 * HOUR],
  ].map(([sessionId, age]) => plant(root, { sessionId, age, bytes: 1000 }))
  return { root, files }
}

test('preview prints the digest of a file or of stdin', async (t) => {
  const file = join(scratch(), 'a log')
  fs.writeFileSync(file, `${'step\n'.repeat(9000)}\x1b[31merror: 中\x1b[0m\n${'step\n'.repeat(9000)}`)
  const { status, stdout } = await cli(['preview', file, '--max-bytes', '1KB'])
  t.true(status === 0 && stdout.includes('\nerror: 中\n') && stdout.length < 1000)
  t.like(
    await start(['sh', '-c', '"$0" "$1" preview --max-bytes 1KB < "$2"', process.execPath, BIN, file]).ended,
    { stdout },
  )
  const missing = await cli(['preview', `${file}.gone`])
  t.true(missing.status === 1 && /^dsh-spill-native: ENOENT.*\n$/.test(missing.stderr))
  t.is((await cli(['preview', file, '--max-bytes', 'lots'])).status, 2)
})

test('--help and --version', async (t) => {
  t.regex((await cli(['prune', '--help'])).stdout, /^Usage: dsh-spill-native/)
  t.regex((await cli(['--version'])).stdout, /^\d+\.\d+\.\d+/)
})

test('wrong usage exits with 2, says why, and removes nothing', async (t) => {
  const { root, files } = threeSpills()
  const cases = [
    [[], /give a command/],
    [['purge'], /unknown command/],
    [['prune'], /needs --older-than, --max-size, --session or --project/],
    [['prune', '--older-than', '7'], /--older-than: "7"/],
    [['prune', '--older-than', '7', 'days'], /quote/],
    [['prune', '--max-size=-1'], /--max-size: "-1"/],
    [['prune', '--older-than', '1d', '--session', ''], /--session is empty/],
    [['prune', '--session', 'a', '--session', 'b'], /given twice/],
    [['prune', '--session', 'a', '--dryrun'], /--dryrun/],
    [['list', '--max-size', '1'], /does not take/],
  ]
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = await cli([...args, '--root', root])
    t.deepEqual([status, stdout], [2, ''])
    t.regex(stderr, message)
  }
  t.true(files.every(existsSync))
})

test('a root that is not there exits with 1', async (t) => {
  const { status, stderr } = await cli(['list', '--root', join(scratch(), 'typo')])
  t.is(status, 1)
  t.regex(stderr, /no directory at .*typo/)
})

test('list shows sessions, or the files of one', async (t) => {
  const { root, files } = threeSpills()
  t.deepEqual((await cli(['list', '--root', root])).stdout.split('\n'), [
    'FILES    SIZE      AGE  SESSION',
    `    2  2.0 kB  2 hours  ${dirname(files[0])}`,
    `    1  1.0 kB   5 days  ${dirname(files[1])}`,
    '3 files in 2 sessions, 3.0 kB',
    '',
  ])
  for (const session of ['a', basename(dirname(files[0]))]) {
    const { json } = await cli([
      'list',
      '--root',
      root,
      '--root',
      `${root}/.`,
      '--session',
      session,
      '--json',
    ])
    t.deepEqual([json.files.map((file) => file.path), json.bytes], [[files[2], files[0]], 2000])
  }
})

test("by default it covers the bundle's root and the temp roots", async (t) => {
  const env = { DSH_HOME: '', HOME: scratch(), TMPDIR: scratch() }
  t.regex((await cli(['list'], env)).stdout, /^No spills in /)
  plant(join(env.HOME, '.dsh', 'spill'))
  plant(join(env.TMPDIR, 'dsh-spill-abc123'))
  t.is((await cli(['list', '--json'], env)).json.fileCount, 2)
  t.is(
    (await cli(['prune', '--older-than', '1d'], env)).stdout,
    'Freed 20 B in 2 files, and kept 0 B in 0 files\n',
  )
  t.deepEqual([fs.readdirSync(join(env.HOME, '.dsh', 'spill')), fs.readdirSync(env.TMPDIR)], [[], []])
})

test('doctor and stats say how much is stored, with a command that prunes it', async (t) => {
  const env = { DSH_HOME: scratch(), TMPDIR: scratch() }
  const [own, other] = [join(env.DSH_HOME, 'spill'), join(scratch(), "it's mine")]
  for (const command of ['doctor', 'stats']) {
    for (const [root, args] of [
      [own, []],
      [other, ['--root', other]],
    ]) {
      const spills = [plant(root, { bytes: 2000 }), plant(root, { sessionId: 'recent', age: 0, bytes: 1000 })]
      const { stdout } = await cli([command, ...args], env)
      const [, prune] =
        /3\.0 kB is stored, in 2 sessions\. To remove old spills, run: dsh-spill-native (.*)/.exec(stdout)
      t.true(spills.every(existsSync))
      await start(['sh', '-c', `"$0" "$1" ${prune}`, process.execPath, BIN], { env }).ended
      t.deepEqual(spills.map(existsSync), [false, true])
      fs.rmSync(root, { recursive: true })
    }
  }
})

test('control characters in names are escaped', async (t) => {
  const root = scratch()
  const path = plant(root, { sessionId: 'a', name: 'a\x1b[2J\n\x9b\u202e中' })
  const args = ['list', '--root', root, '--session', 'a']
  t.true((await cli(args)).stdout.includes(String.raw`/a\u001b[2J\u000a\u009b\u202e` + '中\n'))
  const { stdout, json } = await cli([...args, '--json'])
  t.deepEqual([json.files[0].path, stdout.includes('\x9b')], [path, false])
})

const PRUNES = [
  [
    ['--older-than', '7d'],
    [false, true, true],
  ],
  [
    ['--older-than', '3 Days'],
    [false, false, true],
  ],
  [
    ['--max-size', '3kB'],
    [true, true, true],
  ],
  [
    ['--max-size', '2 KiB'],
    [false, true, true],
  ],
  [
    ['--max-size', '0'],
    [false, false, false],
  ],
  [
    ['--session', 'a'],
    [false, true, false],
  ],
  [
    ['--session', 'b', '--older-than', '1d'],
    [true, false, true],
  ],
  [
    ['--older-than', '7d', '--max-size', '1kb'],
    [false, false, true],
  ],
  [
    ['--older-than', '1d', '--max-size', '2kb'],
    [false, false, true],
  ],
]

for (const [criteria, kept] of PRUNES) {
  test(`prune ${criteria.join(' ')}`, async (t) => {
    const { root, files } = threeSpills()
    const removedFiles = kept.filter((stays) => !stays).length
    const report = { status: 0, json: { removedFiles, freedBytes: removedFiles * 1000 } }
    t.like(await cli(['prune', '--root', root, '--json', '--dry-run', ...criteria]), report)
    t.true(files.every(existsSync))
    t.like(await cli(['prune', '--root', root, '--json', ...criteria]), report)
    t.deepEqual(files.map(existsSync), kept)
  })
}

test('prune --max-size takes no more than needed among spills of one age', async (t) => {
  const root = scratch()
  for (let n = 0; n < 10; n++) fs.utimesSync(plant(root), 1, 1)
  await cli(['prune', '--root', root, '--max-size', '75'])
  t.is(filesUnder(root).length, 7)
})

test('prune keeps what is unsafe, and exits with 1', async (t) => {
  const root = scratch()
  const file = plant(root)
  fs.chmodSync(dirname(file), 0o777)
  const { status, stderr } = await cli(['prune', '--root', root, '--max-size', '0'])
  t.deepEqual([status, existsSync(file)], [1, true])
  t.regex(stderr, /skipped unsafe session directory[^]*10 B is more than --max-size/)
})

test('a file from the future is not old, but goes with its session or to meet a size', async (t) => {
  for (const [criterion, stays] of [
    ['--older-than=0s', true],
    ['--session=earlier', false],
    ['--max-size=0', false],
  ]) {
    const root = scratch()
    const file = plant(root, { age: -DAY })
    t.deepEqual([(await cli(['prune', '--root', root, criterion])).status, existsSync(file)], [0, stays])
  }
})

testWith('strace')('prune shows progress on a slow disk', async (t) => {
  const slowly = traced('/dev/null', 'unlinkat', 'unlinkat:delay_enter=500ms')
  const { stdout, stderr } = await start([
    ...slowly,
    process.execPath,
    BIN,
    'prune',
    '--root',
    threeSpills().root,
    '--max-size',
    '0',
  ]).ended
  t.regex(stderr, /^Pruning: \d+ checks? done/)
  t.regex(stdout, /^Freed 3\.0 kB in 3 files/)
})

testWith('Linux')('a full or closed stdout gives no stack trace', async (t) => {
  const { root } = threeSpills()
  for (const args of [['--help'], ['list'], ['doctor'], ['prune', '--dry-run', '--max-size', '0']]) {
    const run = (redirect) =>
      start(['sh', '-c', `exec "$@" ${redirect}`, 'sh', process.execPath, BIN, ...args, '--root', root], {
        env: { DSH_HOME: scratch() },
      }).ended
    const full = await run('>/dev/full')
    t.is(full.status, 1)
    t.regex(full.stderr, /^dsh-spill-native: cannot write the output: ENOSPC.*\n$/)
    t.is((await run('>&-')).stderr, '')
  }
})

// `run` and `stats`.

import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import test from 'ava'
import { mounted, PROJECT, start, traced } from '../support/child.js'
import { BIN, cli } from '../support/cli.js'
import { snippet } from '../support/docs.js'
import { testWith } from '../support/needs.js'
import { recording } from '../support/recorded.js'
import { inShell, locatorIn, seq, startShell, until } from '../support/shell.js'
import { DAY, filesUnder, plant, read, scratch, setAge } from '../support/store.js'

/** Leaves out the note of a command that takes over a second, as any can on a busy machine. */
async function run(root, script, ...options) {
  const ended = await cli(['run', '--root', root, ...options, '-c', script])
  return { ...ended, stderr: ended.stderr.replace(/^dsh-spill-native: still running.*\n/gm, '') }
}

test('short output is printed unchanged, each stream to its own, and is not saved', async (t) => {
  const root = scratch()
  t.like(await run(root, String.raw`printf 'a\r\033[1m'; printf b >&2; exit 3`), {
    status: 3,
    stdout: 'a\r\x1b[1m',
    stderr: 'b',
  })
  t.like(await run(root, 'printf 12345', '--max-bytes', '5'), { status: 0, stdout: '12345' })
  t.deepEqual(filesUnder(root), [])
  t.is(
    (await inShell(String.raw`printf '\377\344' | dsh-spill-native run --digest -- cat | od -An -tx1`))
      .stdout,
    ' ff e4\n',
  )
  t.like(await cli(['run', '--', 'echo', '$HOME', '--help', '--']), { stdout: '$HOME --help --\n' })
})

test('long output is saved in the order that it came, and list and show find it', async (t) => {
  const root = scratch()
  const script = String.raw`seq 9000; printf '\344'; sleep 0.3; echo 'error: no' >&2; sleep 0.3; printf '\270\255\n'; seq 9000; exit 2`
  const { status, stdout, stderr } = await run(root, script)
  const whole = `${seq(9000)}error: no\n中\n${seq(9000)}`
  t.deepEqual([status, stderr], [2, ''])
  t.regex(stdout, /\n9000\n\[exit code: 2\]\n\n\(Omitted /)
  t.true(stdout.includes('\nerror: no\n') && stdout.length <= 9000 && read(locatorIn(stdout)) === whole)
  t.true((await cli(['show', '--root', root, '--last', '--failed', '--project', '.'])).stdout === whole)
})

/** Long, with no two lines alike, and one line in its middle that nothing but a question would pick. */
function notes() {
  const words = (n) =>
    [n * 7919, n * 104_729, n * 1_299_709].map((each) =>
      each.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]),
    )
  const lines = Array.from(
    { length: 6000 },
    (_, n) => `The shelf holds ${n === 3210 ? 'a ripe quince' : words(n + 99).join(' ')}\n`,
  )
  const file = join(scratch(), 'notes')
  fs.writeFileSync(file, lines.join(''))
  return { file, lines }
}

test('--ask shows the line that answers it, and is not stored', async (t) => {
  const [root, { file }] = [scratch(), notes()]
  const shows = async (...options) =>
    (await run(root, `cat "${file}"`, ...options)).stdout.includes('a ripe quince')
  t.deepEqual([await shows(), await shows('--ask', 'Whereabouts is the quince?')], [false, true])
  t.false(filesUnder(root).some((name) => read(join(root, name)).includes('Whereabouts')))
})

test('a command that names a spill gets mostly one unbroken start', async (t) => {
  const [root, { file, lines }] = [scratch(), notes()]
  const first = (await run(root, `cat "${file}"`)).stdout
  const again = (await run(root, `cat "${locatorIn(first)}"`)).stdout
  const start = lines.slice(0, 300).join('')
  t.deepEqual([first.includes(start), again.includes(start)], [false, true])
})

test('it exits as a shell would, and says why where the command cannot start', async (t) => {
  t.like(await cli(['run', '--', 'no-such-command']), {
    status: 127,
    stderr: 'dsh-spill-native: no-such-command: command not found\n',
  })
  t.regex((await cli(['run', '--', 'cd x && make'])).stderr, /command not found\. .* run -c 'LINE'\n$/)
  t.like(await cli(['run', '--', '']), { status: 127 })
  t.like(await cli(['run', '--', import.meta.filename]), { status: 126 })
  t.like(await run(scratch(), 'kill -KILL $$'), { status: 137 })
  for (const args of [
    ['run'],
    ['run', 'ls'],
    ['run', '--'],
    ['run', 'ls', '--', 'ls'],
    ['run', '--max-bytes', 'x', '--', 'ls'],
    ['run', '--max-saved', 'x', '--', 'ls'],
    ['run', '-c', ''],
    ['run', '-c', 'ls', '--', 'ls'],
  ])
    t.is((await cli(args)).status, 2)
})

test('it passes on a signal that is sent to it alone, and prints what it has', async (t) => {
  for (const [signal, status] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ]) {
    const [root, ready] = [scratch(), join(scratch(), 'ready')]
    const script = 'sleep 9 & seq 9000; touch "$0"; exec sleep 60'
    const { child, ended } = start([
      process.execPath,
      BIN,
      'run',
      '--root',
      root,
      '--',
      'sh',
      '-c',
      script,
      ready,
    ])
    await until(() => fs.existsSync(ready))
    child.kill(signal)
    t.like(await ended, { status })
    t.true(read(locatorIn((await ended).stdout)) === seq(9000))
  }
})

test('if the save fails, the command finishes and its digest is printed', async (t) => {
  const { status, stdout, stderr } = await run(import.meta.filename, 'seq 900000; echo "error: last"; exit 4')
  t.is(status, 4)
  t.regex(stdout, /^error: last\n[^]*was not saved/m)
  t.regex(stderr, /^dsh-spill-native: the output was not saved: ENOTDIR.*\n$/)
})

test('a process that the command leaves behind does not hold it up, and can still print', async (t) => {
  const cwd = scratch()
  const server = 'until [ -e go ]; do sleep 0.05; done; seq 90000; seq 90000 >&2; touch lived'
  const { stdout, stderr } = await inShell(
    `dsh-spill-native run -c 'set -e; { ${server}; } & printf started'`,
    { cwd },
  )
  fs.writeFileSync(join(cwd, 'go'), '')
  t.deepEqual(
    [stdout, stderr],
    ['started', 'dsh-spill-native: the command left a process running, whose later output is dropped\n'],
  )
  await until(() => fs.existsSync(join(cwd, 'lived')))
})

test('it ends though what the command left behind never stops printing', async (t) => {
  const cwd = scratch()
  const { stdout } = await inShell(
    `dsh-spill-native run -c 'touch on; while [ -e on ]; do echo tick; done & seq 90000 >&2'`,
    { cwd },
  )
  fs.rmSync(join(cwd, 'on'))
  t.true(read(locatorIn(stdout)).replaceAll('tick\n', '') === seq(90_000))
})

test('a failure fits in what an agent shows, or is also saved', async (t) => {
  const root = scratch()
  const failing = (bytes, ...options) => run(root, `seq 9000 | head -c ${bytes}; exit 1`, ...options)
  t.like(await failing(9000), { stdout: seq(9000).slice(0, 9000), stderr: '' })
  t.like(await failing(16_000, '--max-bytes', '16000'), { stderr: '' })
  t.like(await run(root, 'seq 9000 | head -c 16000'), { stderr: '' })
  t.deepEqual(filesUnder(root), [])
  for (const bytes of [9001, 16_000]) {
    const { stdout, stderr } = await failing(bytes)
    t.is(stdout, seq(9000).slice(0, bytes))
    t.is(read(/^dsh-spill-native: .* the whole output is in (.*)\n$/.exec(stderr)[1]), stdout)
  }

  const varied = `cat "${PROJECT}"/plugin/*.ts; exit 1`
  const sizes = [await run(root, varied), await run(root, varied, '--max-bytes', '16000')].map(
    ({ stdout }) => stdout.length,
  )
  t.true(sizes[0] <= 9000 && sizes[1] > 9000 && sizes[1] <= 16_000, `${sizes}`)
})

test('where both streams are one file, a note starts a line, and a digest needs none', async (t) => {
  const merged = async (line) => (await inShell(`dsh-spill-native run -c '${line}' 2>&1`)).stdout
  t.regex(await merged('printf %9001s x; exit 1'), / x\ndsh-spill-native: in case it is cut, .*\n$/)
  const digest = await merged('for n in $(seq 1 2 9000); do echo $n; echo $((n + 1)) >&2; done')
  t.true(read(locatorIn(digest)) === seq(9000))
})

test('past --max-saved the command goes on and is digested, and a marker says what the file lacks', async (t) => {
  const { status, stdout } = await run(
    scratch(),
    'seq 900000; echo "error: last"; exit 1',
    '--max-saved',
    '1MB',
  )
  t.regex(
    stdout,
    /^error: last\n\[exit code: 1\]\n\[\.\.\. the file holds only the first 1\.0 MB of 6\.2 MB \.\.\.\]\n\n\(/m,
  )
  t.notRegex(stdout, /whole/)
  t.true(status === 1 && read(locatorIn(stdout)) === seq(900_000).slice(0, 1e6))
})

test('the file is named though the command removes the package, as npm ci can', async (t) => {
  const copy = scratch()
  const needed = fs
    .readdirSync(PROJECT)
    .filter((name) => /^(dist|index\.js|package\.json|.*\.node)$/.test(name))
  for (const name of needed) fs.cpSync(join(PROJECT, name), join(copy, name), { recursive: true })
  fs.symlinkSync(join(PROJECT, 'node_modules'), join(copy, 'node_modules'))
  const { status, stderr } = await inShell(
    `"${process.execPath}" dist/cli/main.js run -c 'mv dist gone; seq 9000'`,
    { cwd: copy },
  )
  t.true(status === 0 && read(/ is in (.*)\n$/.exec(stderr)[1]) === seq(9000))
})

test('a size too small for a notice still has the file named', async (t) => {
  const { stdout, stderr } = await run(scratch(), 'seq 99', '--max-bytes', '20')
  t.deepEqual([stdout, read(/too small.* is in (.*)\n$/.exec(stderr)[1])], ['', seq(99)])
})

test('after ten seconds a file has the output so far, and only a kill leaves it', async (t) => {
  async function longRun(ending) {
    const [cwd, DSH_HOME] = [scratch(), scratch()]
    const wait = (name) => `until [ -e ${name} ]; do sleep 0.1; done`
    const line = `echo one; ${wait('more')}; echo two; ${wait('end')}; ${ending}`
    const { child, ended } = startShell(`exec dsh-spill-native run -c '${line}' 2>stderr`, {
      cwd,
      env: { DSH_HOME },
    })
    const said = () =>
      fs.existsSync(join(cwd, 'stderr')) && /so far is in (.*)\n/.exec(read(join(cwd, 'stderr')))
    const [, path] = await until(said)
    t.deepEqual([path.slice(-19), read(path)], ['-run.unfinished.txt', 'one\n'])
    fs.writeFileSync(join(cwd, 'more'), '')
    await until(() => read(path) === 'one\ntwo\n')
    if (ending === 'killed') process.kill(-child.pid, 'SIGKILL')
    else fs.writeFileSync(join(cwd, 'end'), '')
    return { ...(await ended), path, root: join(DSH_HOME, 'spill') }
  }
  const [short, long, killed] = await Promise.all(['true', 'seq 9000', 'killed'].map(longRun))
  t.deepEqual([short.stdout, fs.readdirSync(short.root)], ['one\ntwo\n', []])
  t.true(read(locatorIn(long.stdout)) === `one\ntwo\n${seq(9000)}`)
  t.deepEqual([fs.existsSync(long.path), filesUnder(long.root).length], [false, 2])

  const { files } = (await cli(['list', '--session', killed.path, '--json'])).json
  t.like(files, [{ path: killed.path, bytes: 8, record: { tool: 'run', unfinished: true } }])
  t.regex((await cli(['list', '--session', killed.path])).stdout, / run +unfinished +echo/)
})

testWith('Linux')('a SIGKILL to run alone kills the command too', async (t) => {
  const cwd = scratch()
  const { child, ended } = startShell(
    `exec dsh-spill-native run -c 'echo $$ >new; mv new pid; exec sleep 200'`,
    { cwd },
  )
  await until(() => fs.existsSync(join(cwd, 'pid')))
  child.kill('SIGKILL')
  t.like(await ended, { signal: 'SIGKILL' })
  const stat = `/proc/${read(join(cwd, 'pid')).trim()}/stat`
  // Nobody may be there to reap it.
  await until(() => /^$|\) Z /.test(spawnSync('cat', [stat], { encoding: 'utf8' }).stdout))
})

testWith('tmpfs mounts')(
  'where the home cannot be written to, it saves in a temp root that list finds',
  async (t) => {
    const env = { DSH_HOME: scratch(), TMPDIR: scratch() }
    const command = [...mounted.tmpfs(env.DSH_HOME, 'ro'), process.execPath, BIN, 'run', '--', 'seq', '9000']
    const path = locatorIn((await start(command, { env }).ended).stdout)
    t.true(path.startsWith(join(env.TMPDIR, 'dsh-spill-')) && read(path) === seq(9000))
    t.like((await cli(['list', '--json'], env)).json.sessions, [{ root: dirname(dirname(path)) }])
  },
)

test('it removes nothing, however old', async (t) => {
  const root = scratch()
  const spill = async () => {
    const options = { cwd: scratch(), env: { ROOT: root } }
    return locatorIn((await inShell('dsh-spill-native run --root "$ROOT" -- seq 9000', options)).stdout)
  }
  await spill()
  plant(root)
  const old = filesUnder(root).map((path) => join(root, path))
  for (const path of old) setAge(path, 400 * DAY)
  await spill()
  t.deepEqual(old.map(fs.existsSync), [true, true, true])
})

testWith('strace')('it never lists the root, and a short output does not touch it', async (t) => {
  const [root, log] = [scratch(), join(scratch(), 'log')]
  const other = basename(dirname(plant(root)))
  const callsOf = async (...command) => {
    await start([...traced(log, '%file'), process.execPath, BIN, 'run', '--root', root, '--', ...command])
      .ended
    return read(log).replace(/.*execve.*/g, '')
  }
  t.false((await callsOf('true')).includes(root.slice(-6)))
  const calls = await callsOf('seq', '9000')
  t.deepEqual([calls.includes(root.slice(-6)), calls.includes(other)], [true, false])
})

testWith('script')('on a terminal, a long run shows that it is alive', async (t) => {
  const command = `dsh-spill-native run -- sh -c 'seq 9000; until grep -q 43.9.kB shown; do sleep 0.1; done'`
  t.regex(
    (await inShell(`script -qec "${command}" /dev/null | tee shown`, { cwd: scratch() })).stdout,
    /Running: 43\.9 kB so far/i,
  )
})

test("the README's snippets work", async (t) => {
  const cwd = scratch()
  fs.writeFileSync(
    join(cwd, 'package.json'),
    JSON.stringify({ scripts: { test: 'seq 9000; echo "error: no"; seq 9000; exit 1' } }),
  )
  const typed = snippet('README.md', 'sh', 'dsh-spill-native run')
  const forAgents = /`(dsh-spill-native run -- [^`]+)`\./.exec(
    snippet('README.md', 'markdown', 'dsh-spill-native run'),
  )[1]
  for (const script of [typed, forAgents])
    t.regex((await inShell(script, { cwd })).stdout, /^error: no\n[^]*stored at/m)
})

test('preview says why it cannot read a directory', async (t) => {
  const { status, stdout, stderr } = await inShell('dsh-spill-native preview < .')
  t.deepEqual([status, stdout], [1, ''])
  t.regex(stderr, /stdin is a directory/)
})

test('stats adds up what was spilled and shown, beside what stock would have shown', async (t) => {
  const { root, shownBy } = await recording()
  const shown = []
  for (const command of ['make 1', 'make 1', 'ls 0']) shown.push(await shownBy('bash', { command }))
  const sizes = shown.map((text) => fs.statSync(locatorIn(text)).size)
  plant(root, { bytes: 77 })
  const stats = (...more) => cli(['stats', '--root', root, ...more])
  t.like((await stats('--json')).json, {
    spills: 4,
    spilledBytes: sizes[0] + sizes[1] + sizes[2] + 77,
    measuredSpills: 3,
    shownBytes: Buffer.byteLength(shown.join('')),
    stockBytes: 3 * 2000,
    commands: [{ command: 'make 1', spills: 2, spilledBytes: 2 * sizes[0] }, { command: 'ls 0' }],
  })
  t.like((await stats('--json', '--failed')).json, { spills: 2 })
  t.regex(
    (await stats()).stdout,
    /^4 spills, .* in all\.\nOf the 3 .* would have shown 6\.0 kB\.\n\nSPILLS.*\n +2 .* make 1\n/i,
  )
  t.regex((await cli(['stats'])).stdout, /^No spills in /)
})

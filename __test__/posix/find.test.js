// Finding a spill from the command line.

import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import test from 'ava'
import { saveText } from 'dsh-spill-native/native'
import { afterShell, inChild, start } from '../support/child.js'
import { BIN, cli } from '../support/cli.js'
import { testWith } from '../support/needs.js'
import { recording, recordPathOf } from '../support/recorded.js'
import { DAY, filesUnder, HOUR, modeOf, plant, read, scratch, setAge } from '../support/store.js'

const idOf = (locator) => basename(locator).slice(0, 12)
const nameOf = (locator) => basename(dirname(locator))

/** From the oldest: a spill with no record, two of one project, and one of another. */
async function history() {
  const { root, bash } = await recording()
  const app = scratch()
  const spills = {
    bare: plant(root, { age: 5 * DAY }),
    failed: await bash('npm test; exit 1', { id: 'first', cwd: app }),
    passed: await bash('npm run\n  build', { id: 'first', cwd: app }),
    other: await bash('make; exit 2', { id: 'second', cwd: `${app}/sub` }),
  }
  for (const [at, name] of ['other', 'passed', 'failed'].entries()) setAge(spills[name], (at + 1) * HOUR)
  return { root, app, bash, ...spills, run: (...args) => cli([...args, '--root', root]) }
}

test('list shows each project, newest first, and counts no record as a file', async (t) => {
  const { run, app, bare, failed, passed, other } = await history()
  t.deepEqual((await run('list')).stdout.split('\n'), [
    'FILES     SIZE      AGE               SESSION  PROJECT',
    `    1   6.0 kB   1 hour  ${nameOf(other)}  ${app}/sub`,
    `    2  12.1 kB  2 hours  ${nameOf(failed)}  ${app}`,
    `    1     10 B   5 days  ${nameOf(bare)}  -`,
    '4 files in 3 sessions, 18.1 kB',
    '',
  ])
  t.like((await run('list', '--session', 'first', '--json')).json, {
    fileCount: 2,
    bytes: fs.statSync(failed).size + fs.statSync(passed).size,
    sessions: [{ name: nameOf(failed), project: app, sessionId: 'first', parentSessionId: null }],
    files: [{ path: passed }, { path: failed, record: { command: 'npm test; exit 1', exitCode: 1 } }],
  })
})

test('list --session shows each call, by whatever names the session', async (t) => {
  const { run, failed, passed } = await history()
  const { stdout } = await run('list', '--session', 'first')
  t.regex(
    stdout,
    new RegExp(
      `\n${idOf(passed)}  \\w+ \\d+ \\d+:\\d+  6.0 kB  bash     0  npm run build\n${idOf(failed)} .* 1  npm test; exit 1\n`,
    ),
  )
  for (const pasted of [nameOf(failed), `${nameOf(failed)}/`, join(nameOf(failed), basename(failed))])
    t.like(await run('list', '--session', pasted), { stdout })
  for (const path of [dirname(failed), `${dirname(failed)}/`, failed])
    t.like(await cli(['list', '--session', path]), { stdout })
})

test('a session that does not exist exits with 1', async (t) => {
  const { root, run } = await history()
  for (const command of [['list'], ['prune'], ['show', '--last']]) {
    for (const session of ['typo', 'session-0123456789ab', join(root, 'session-0123456789ab')]) {
      const { status, stdout, stderr } = await run(...command, '--session', session)
      t.deepEqual(
        [status, stdout, stderr],
        [1, '', `dsh-spill-native: there is no session ${session} in ${root}\n`],
      )
    }
  }
  t.is(filesUnder(root).length, 7)
})

test('--project is one directory by any path, and --failed the calls that failed', async (t) => {
  const { run, app, failed, other } = await history()
  const link = join(scratch(), 'link')
  fs.symlinkSync(app, link)
  const found = async (...filters) => (await run('list', '--json', ...filters)).json
  for (const [project, names] of [
    [`${link}/`, [failed]],
    [`${app}/sub`, [other]],
    [app.slice(0, -1), []],
  ])
    t.deepEqual(
      (await found('--project', project)).sessions.map(({ name }) => name),
      names.map(nameOf),
    )
  t.deepEqual(
    (await found('--failed')).files.map(({ path }) => path),
    [other, failed],
  )
  const { stdout } = await run('list', '--failed', '--project', app)
  t.true(stdout.includes('npm test') && !/build|make/.test(stdout))
})

test('prune --project removes its spills with their records, and no others', async (t) => {
  const { root, run, app, failed } = await history()
  t.like(await run('prune', '--project', '/nowhere', '--json'), { status: 0, json: { removedFiles: 0 } })
  t.like(await run('prune', '--project', app, '--older-than', '150m', '--json'), {
    json: { removedFiles: 1 },
  })
  t.deepEqual([fs.existsSync(recordPathOf(failed)), filesUnder(root).length], [false, 5])
  await run('prune', '--project', app)
  t.deepEqual([fs.existsSync(dirname(failed)), filesUnder(root).length], [false, 3])
})

test('show prints a spill verbatim, or its digest', async (t) => {
  const { run, app, bare, failed, passed, other } = await history()
  const cases = [
    [['--last'], other],
    [['--last', '--project', app], passed],
    [['--last', '--project', app, '--failed'], failed],
    [['--last', '--session', 'earlier'], bare],
    [[idOf(failed)], failed],
    [[basename(passed)], passed],
  ]
  for (const [args, path] of cases) t.like(await run('show', ...args), { status: 0, stdout: read(path) })
  t.like(await cli(['show', failed]), { stdout: read(failed) })
  t.regex(
    (await run('show', idOf(failed), '--digest', '--max-bytes', '900')).stdout,
    /omitted[^]*\nerror: npm test; exit 1\n/,
  )
  for (const [args, status] of [
    [[], 2],
    [['--last', failed], 2],
    [['f'.repeat(12)], 1],
    [[import.meta.filename], 1],
    [['--last', '--project', '/nowhere'], 1],
  ])
    t.like(await run('show', ...args), { status, stdout: '' })
})

test('show ends quietly when its reader does', async (t) => {
  const { path } = await saveText({
    root: scratch(),
    sessionId: 's',
    suggestedName: 'a',
    content: 'line\n'.repeat(1e6),
  })
  const piped = start([
    'bash',
    '-o',
    'pipefail',
    '-c',
    '"$@" | head -1',
    'bash',
    process.execPath,
    BIN,
    'show',
    path,
  ])
  t.like(await piped.ended, { status: 0, stdout: 'line\n', stderr: '' })
})

test('a record that cannot be read costs nothing but itself', async (t) => {
  const mishaps = [
    (path) => fs.writeFileSync(path, '{"version":1,"to'),
    (path) => fs.writeFileSync(path, 'null'),
    (path) => fs.writeFileSync(path, '{"version":2,"tool":"bash","project":"/"}'),
    (path) => fs.writeFileSync(path, Buffer.alloc(1e6, 0xff)),
    (path) => (fs.rmSync(path), fs.symlinkSync('/dev/zero', path)),
  ]
  for (const mishap of mishaps) {
    const { run, app, passed } = await history()
    mishap(recordPathOf(passed))
    t.like(await run('list', '--project', app, '--json'), { status: 0, json: { fileCount: 2 } })
    t.true((await run('list', '--session', 'first')).stdout.includes(`-  (${basename(passed)})\n`))
  }
})

test('a record is private, and one that cannot be written leaves the spill', async (t) => {
  const saveWith = async (bytes) => {
    const { saveText } = await import('dsh-spill-native/native')
    const root = scratch()
    await saveText({ root, sessionId: 's', suggestedName: 'a', content: 'text', record: 'x'.repeat(bytes) })
    return filesUnder(root).map((file) => modeOf(join(root, file)))
  }
  const under = afterShell('umask 0; ulimit -f 1')
  t.deepEqual(
    [await inChild(saveWith, 9, { under }), await inChild(saveWith, 9999, { under })],
    [['600', '600'], ['600']],
  )
})

test('rows fit the width, in any script', async (t) => {
  const { root, bash } = await recording()
  await bash(`echo ${'测试'.repeat(99)} 1`, { id: 's', cwd: `/${'目录/'.repeat(30)}app` })
  plant(root, { sessionId: 'bare' })
  for (const args of [[], ['--failed'], ['--session', 'bare']]) {
    for (const COLUMNS of [40, 80]) {
      const { stdout } = await cli(['list', '--root', root, ...args], { COLUMNS })
      const widest = Math.max(...stdout.split('\n').map((line) => line.replace(/\p{sc=Han}/gu, '__').length))
      t.true(widest <= COLUMNS && widest >= COLUMNS - 1, stdout)
    }
  }
})

testWith('script')('no control character reaches a terminal', async (t) => {
  const { root, bash } = await recording()
  await bash('a\x1b]0;b\x07\x9b\u202e 1', { id: 's', cwd: '/p\x1b[2J' })
  for (const args of ['list', 'list --failed', 'show --last', 'show --last --digest']) {
    const command = ['script', '-qec', `stty cols 200; "$NODE" "$BIN" ${args} --root "$ROOT"`, '/dev/null']
    const { stdout } = await start(command, { env: { NODE: process.execPath, BIN, ROOT: root } }).ended
    t.regex(stdout, /\\u001b|error: a/)
    t.notRegex(stdout.replaceAll('\r\n', ''), /[\p{Cc}\u202e]/u)
  }
})

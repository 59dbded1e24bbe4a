// `run` and `stats`.

import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import test from 'ava'
import { noticeOf, textOf } from '../../support/registry.ts'
import { start } from '../support/child.js'
import { BIN, cli } from '../support/cli.js'
import { snippet } from '../support/docs.js'
import { testWith } from '../support/needs.js'
import { recording } from '../support/recorded.js'
import { DAY, filesUnder, plant, read, scratch, setAge } from '../support/store.js'

const seq = (last) => Array.from({ length: last }, (_, n) => `${n + 1}\n`).join('')
const run = (root, script, ...options) => cli(['run', '--root', root, ...options, '--', 'sh', '-c', script])
const locatorIn = (stdout) => noticeOf(stdout.trimEnd()).locator

/** Runs `script` in a shell that has our command on its PATH. */
function inShell(script, { env, ...options } = {}) {
  const bin = scratch()
  fs.writeFileSync(join(bin, 'dsh-spill-native'), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
    mode: 0o755,
  })
  const own = { PATH: `${bin}:${process.env.PATH}`, DSH_HOME: scratch(), ...env }
  return start(['sh', '-c', script], { ...options, env: own }).ended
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
    (await inShell(String.raw`printf '\377\344' | dsh-spill-native run -- cat | od -An -tx1`)).stdout,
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
  t.true(stdout.includes('\nerror: no\n') && stdout.length <= 16_000 && read(locatorIn(stdout)) === whole)
  t.true((await cli(['show', '--root', root, '--last', '--failed', '--project', '.'])).stdout === whole)
})

test('it exits as a shell would, and says why where the command cannot start', async (t) => {
  t.like(await cli(['run', '--', 'no-such-command']), {
    status: 127,
    stderr: 'dsh-spill-native: no-such-command: command not found\n',
  })
  t.like(await cli(['run', '--', import.meta.filename]), { status: 126 })
  t.like(await run(scratch(), 'kill -KILL $$'), { status: 137 })
  for (const args of [
    ['run'],
    ['run', 'ls'],
    ['run', '--'],
    ['run', 'ls', '--', 'ls'],
    ['run', '--max-bytes', 'x', '--', 'ls'],
  ])
    t.is((await cli(args)).status, 2)
})

test('it forwards Ctrl-C and SIGTERM, and prints what it has', async (t) => {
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
    while (!fs.existsSync(ready)) await sleep(50)
    await sleep(200)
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

test('it expires its own spills after 30 days, from any directory, and no others', async (t) => {
  const root = scratch()
  const spill = async () =>
    locatorIn(
      (
        await inShell('dsh-spill-native run --root "$ROOT" -- seq 9000', {
          cwd: scratch(),
          env: { ROOT: root },
        })
      ).stdout,
    )
  const [old, recent, theirs] = [await spill(), await spill(), plant(root, { age: 400 * DAY })]
  for (const [path, days] of [
    [old, 31],
    [recent, 29],
  ])
    for (const name of fs.readdirSync(dirname(path))) setAge(join(dirname(path), name), days * DAY)
  await spill()
  t.deepEqual([old, recent, theirs].map(fs.existsSync), [false, true, true])
})

testWith('script')('on a terminal, a long run shows that it is alive', async (t) => {
  const command = `dsh-spill-native run -- sh -c 'seq 9000; sleep 2'`
  t.regex((await inShell(`script -qec "${command}" /dev/null`)).stdout, /Running: 43\.9 kB so far/i)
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
  const { root, call } = await recording()
  const shown = []
  for (const command of ['make 1', 'make 1', 'ls 0'])
    shown.push(textOf((await call('bash', { command })).content))
  const sizes = shown.map((text) => fs.statSync(noticeOf(text).locator).size)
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

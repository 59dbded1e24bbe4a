// What the digest shows of each kind of text. Its properties on any input are tested in Rust.

import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import test from 'ava'
import { previewText } from 'dsh-spill-native/standalone'
import { read } from '../support/store.js'

const GAP = /^\[\.\.\. lines? (\d+)(?:-(\d+))? omitted.* \.\.\.\]$/
const NOTE = /^\[\.\.\. (?!line).* \.\.\.\]$/
const SUMMARY = /^(\[\.\.\. (?!line).*\n)*/
const digest = (text, maxBytes = 16_000) => previewText(text, { maxBytes })
const times = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('')
const word = (n) => [...n.toString(8)].map((digit) => 'bdfkmqvz'[digit]).join('')

/** The digest, once it is seen to account for each line of `text`. */
async function checked(text, maxBytes) {
  const shown = await digest(text, maxBytes)
  const lines = text.replace(/\n$/, '').split('\n')
  let next = 0
  for (const row of shown.replace(/\n$/, '').split('\n')) {
    if (NOTE.test(row)) continue
    const [, first, last = first] = GAP.exec(row) ?? []
    assert.equal(first ? Number(first) : row, first ? next + 1 : lines[next])
    next = first ? Number(last) : next + 1
  }
  assert.equal(next, lines.length)
  return shown
}

function includesAll(t, shown, parts) {
  t.deepEqual(
    parts.filter((part) => !shown.includes(part)),
    [],
    shown,
  )
}

const passing = (from) => times(3000, (n) => `✓ case ${from + n} throws an error: on bad input`)
const failure = (name) =>
  `✗ ${name}\n  AssertionError: differ\n  expected: ${name.length}\n  actual: 0\n    at ${name} (src/a.js:12:3)\n`

test('one failure among thousands of passes is shown whole, with the start and the summary', async (t) => {
  const shown = await checked(
    `$ npm test\n${passing(0)}${failure('dates')}${passing(3000)}1 failed\n[exit code: 2]`,
  )
  includesAll(t, shown, ['$ npm test\n', failure('dates'), '1 failed\n[exit code: 2]'])
  t.true(shown.length < 1000)
})

test('each distinct failure is shown, however long the log and with either line ending', async (t) => {
  const names = Array.from({ length: 25 }, (_, n) => `check_${word(n + 9)}`)
  const text = names.map((name) => failure(name) + passing(0)).join('')
  const shown = await checked(text)
  includesAll(t, shown, names.map(failure))
  t.is(await digest(text.replaceAll('\n', '\r\n')), shown)
})

test('a rare error is not crowded out by a common one, which is counted', async (t) => {
  const log = (id) =>
    times(8001, (n) => (n === 4000 ? 'ERROR disk is full' : `ERROR request ${id(n)} timed out`))
  const shown = await checked(log((n) => `${n.toString(36)}7`))
  t.regex(shown, /\[\.\.\. lines 4-4000 omitted, 3997 like line 3 \.\.\.\]\nERROR disk is full\n/)
  for (const each of [shown, await checked(log(word))])
    t.true(each.includes('disk is full') && each.length < 1300)
})

test('terminal output is what a terminal would show', async (t) => {
  const download = (name) =>
    `${times(1000, (n) => `\r\x1b[32m${name} ${(n + 1) / 10}%\x1b[0m`).replaceAll('\n', '')}\n`
  t.is(
    await digest(`${download('a.tgz')}warning: old\n${download('b.tgz')}`),
    'a.tgz 100%\nwarning: old\nb.tgz 100%\n',
  )
})

test('a failure is found in other languages, and by its colour alone', async (t) => {
  for (const line of [
    '[错误] 数据库连接中断',
    'ビルドに失敗しました',
    'Ошибка: нет файла',
    '\x1b[31mça ne va pas\x1b[0m',
  ]) {
    const shown = await digest(
      times(5001, (n) => (n === 2500 ? line : `[信息] ${word(n)} 处理完成`)),
      4000,
    )
    t.true(shown.includes(`\n${line.replace(/\x1b\[\d+m/g, '')}\n`), line) // oxlint-disable-line no-control-regex
  }
})

test('JSON gets an outline, on one line or many, and with lines around it', async (t) => {
  const items = (name) =>
    Array.from({ length: 3000 }, (_, id) => ({ id, name, error: id === 1777 ? 'no org' : null }))
  const value = { users: items('u'), cursor: 'c-42', orders: items('o'), more: true }
  const shown = await digest(JSON.stringify(value))
  includesAll(t, shown, [
    '{"id":0,"name":"u","error":null},',
    '"cursor":"c-42"',
    '"more":true',
    '"error":"no org"',
  ])
  t.is(shown.match(/^ *\{"id":2999,/gm).length, 2)
  t.notRegex(shown, /their "/, 'a name that all records share tells nothing, and nor does a serial number')
  t.is(await digest(`\ufeff${JSON.stringify(value, null, 2)}\r\n`), `${shown}\n`)
  const markers = '[stderr]\ncurl: (18)\n[exit code: 18]'
  const amid = await digest(`HTTP/2 200\n${JSON.stringify(value)}\n${markers}`)
  t.true(amid.startsWith(`HTTP/2 200\n${shown.slice(0, 999)}`))
  t.true(amid.endsWith(`${shown.slice(-999)}\n${markers}`))
  includesAll(t, await digest(JSON.stringify(value), 300), [
    '"users":[',
    '3000',
    '"cursor":"c-42"',
    '"more":true',
  ])
})

test('a log inside a JSON string is digested as a log', async (t) => {
  const job = { log: passing(0) + failure('dates') + passing(0), status: 3 }
  for (const text of [
    JSON.stringify(job),
    JSON.stringify({ text: JSON.stringify(job) }),
    times(3, () => JSON.stringify(job)),
  ])
    includesAll(t, await digest(text), [failure('dates'), '"status":3'])
})

test('JSON Lines show their first records, their count and their rare ones', async (t) => {
  const shown = await checked(
    times(3000, (id) => JSON.stringify({ id, level: id === 900 ? 'error' : 'info' })),
  )
  includesAll(t, shown, ['{"id":0,', ', of 3000 records', '{"id":900,"level":"error"}', '{"id":2999,'])
})

test('JSON that is cut short or nested too deeply gets a plainer result', async (t) => {
  t.regex(
    await digest(`[${'1,'.repeat(9000)}"en`, 200),
    /^\[1,1.* \[\.\.\. part of line omitted \.\.\.\] .*1,"en$/,
  )
  t.regex(
    await digest('['.repeat(9000) + ']'.repeat(9000), 200),
    /^\[+\.\.\. deeper levels omitted \.\.\.\]+$/,
  )
  t.regex(await digest('['.repeat(9e6), 200), /part of line omitted/)
})

test('a diff names every file, and its code is no failure', async (t) => {
  const file = (n) =>
    `diff --git a/f${n}.js b/f${n}.js\n--- a/f${n}.js\n+++ b/f${n}.js\n@@ -0,0 +1,100 @@\n${times(100, (at) => (at === 80 ? '+ERROR: failed' : `+call(${at})`))}`
  const files = Array.from({ length: 50 }, (_, n) => n)
  const text = `commit 1a2b\n\n${files.map(file).join('')}diff --git a/gone b/gone\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n`
  includesAll(t, await checked(text, 3500), [...files.map((n) => `f${n}.js +100 -0`), 'gone +0 -1'])
  t.notRegex(await checked(text), /(?<!call\(79\)\n\+)ERROR/, 'it is shown only as a part of its hunk')
})

test('tables and prose show as much of their ends as head and tail would', async (t) => {
  const texts = [
    `id,name,status\n${times(9000, (n) => `${n},user${n},${n % 7 ? 'ok' : 'FAILED'}`)}`,
    `PID   USER   COMMAND\n${times(9000, (n) => `${n}   root   worker`)}`,
    times(9000, (n) => n),
    times(
      900,
      (n) => `It was the error of a lifetime, she said ${n} times, and no failure of hers could undo it.`,
    ),
  ]
  for (const text of texts) {
    const [shown, ends] = [
      await checked(text, 4000),
      await previewText(text, { maxBytes: 4000, preview: 'ends' }),
    ]
    t.is(shown.split('\n').filter((row) => GAP.test(row)).length, 1)
    t.true(
      shown.replace(SUMMARY, '').startsWith(text.slice(0, 1800)) &&
        shown.endsWith(text.slice(-1800)) &&
        shown.length > ends.length - 100,
    )
  }
})

test('source shows its start and its definitions, and its code is no failure', async (t) => {
  const text = times(200, (n) => `function ${word(n)}(x) {\n  if (!x) throw new Error('error: no x');\n}`)
  const shown = await checked(text, 4000)
  t.true(shown.startsWith(text.slice(0, 900)))
  t.is(shown.split('\n').filter((row) => GAP.test(row)).length, 1)
  includesAll(t, shown, [`${word(100)} 301`, `function ${word(199)}(x)`])
})

test('binary data is only said to be there', async (t) => {
  const noise = Buffer.concat(
    Array.from({ length: 2800 }, (_, n) => createHash('sha256').update(`${n}`).digest()),
  )
  for (const bytes of [noise, Buffer.alloc(90_000)])
    t.regex(
      await digest(`${bytes}\n[exit code: 1]`),
      /^\[\.\.\. lines? [-\d]+ omitted, binary data \.\.\.\]\n\[exit code: 1\]$/,
    )
})

test('a long line shows its start, its failure and its end, and says that it is cut', async (t) => {
  for (const filler of ['a '.repeat(900), 'a '.repeat(2e5)]) {
    const shown = await digest(`${passing(0)}<${filler} error: buried ${filler}>\n${passing(0)}`)
    t.regex(
      shown,
      /^<a [a ]+\[\.\.\. part of line omitted \.\.\.\][a ]+error: buried[a ]+\[\.\.\. part of line omitted \.\.\.\][a ]+>$/m,
    )
  }
})

test("the shell's markers are kept in any room that can hold them", async (t) => {
  const errors = times(4000, (n) => `error: ${word(n)}`)
  const text = `${errors}[stderr]\n${errors}[timed out after 5ms]\n[killed by signal: SIGTERM]`
  includesAll(t, await checked(text, 150), [
    '[stderr]\n',
    '[timed out after 5ms]\n[killed by signal: SIGTERM]',
  ])
})

/** Real runs of nine tests or files, one of them broken, and what a reader needs of each. */
const RUNS = {
  cargo: ['panicked at src/lib.rs:8:', 'wrong total\n  left: 41\n right: 42'],
  gcc: ['error: ‘totl’ undeclared', 'return totl; }\n'],
  jest: ['● parses dates after failure', '-   "total": 42,\n    +   "total": 41,', 'j.jest.js:4:'],
  'node-spec': ['✖ parses dates after failure', '41 !== 42', 'node.test.mjs:6:'],
  'node-tap': ['not ok 4 - parses dates after failure', 'expected: 42\n  actual: 41', 'node.test.mjs:6:'],
  pytest: ['>       assert total == 42\nE       assert 41 == 42', 'test_shop.py:6: AssertionError'],
  tsc: ["(1,14): error TS2322: Type 'string' is not assignable"],
  vitest: ['AssertionError: expected { total: 41 }', '-   "total": 42,\n+   "total": 41,', 'v.spec.js:4:'],
}

for (const [tool, needed] of Object.entries(RUNS)) {
  test(`a failure of ${tool} is shown from the middle of a long build`, async (t) => {
    const run = read(new URL(`../data/runs/${tool}.txt`, import.meta.url)).replace(
      /\[stderr\]\n|\[exit code.*/g,
      '',
    )
    const noise = (verb) => times(3000, (n) => `${verb} ${word(n)}${' and more'.repeat(n % 4)}`)
    includesAll(t, await digest(noise('Fetching') + run + noise('Uploading'), 8000), needed)
  })
}

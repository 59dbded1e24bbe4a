// Stand-ins with the shapes that later harnesses have in their source, in the real registry.

import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { defineTool } from '@deepseek-ai/dsh-tools'
import test from 'ava'
import Store from 'dsh-spill-native'
import * as digest from 'dsh-spill-native/digest'
import * as policy from 'dsh-spill-native/policy'
import { mountRegistry, noticeOf, textOf } from '../../support/registry.ts'
import { node, start } from '../support/child.js'
import { testWith } from '../support/needs.js'
import { recordPathOf } from '../support/recorded.js'
import { filesUnder, lines, read, scratch } from '../support/store.js'

const SHELL_DIR = fs.mkdtempSync(join(tmpdir(), 'dsh-subprocess-'))
const numbered = (from, to) => Array.from({ length: to - from }, (_, n) => `line ${from + n}\n`).join('')
const dropped = (listed) => `[some output was dropped from memory; full output: ${listed}]`
/** What is left of `text` in a ring that was filled three times. */
const throughRing = (text) =>
  [-500_000, -300_000].map((at) => text.slice(at, at + 64_000)).join('') + text.slice(-64_000)

function shellFile(text) {
  const path = join(SHELL_DIR, `dsh-subprocess-${process.pid}-1-${randomBytes(6).toString('hex')}-stdout.log`)
  fs.writeFileSync(path, text, { mode: 0o600 })
  return path
}

const RENDER = {
  bash(value) {
    if (typeof value === 'string') return value
    if (value.kind === 'promoted') return `${value.output}\n[still running after ${value.timeoutMs}ms]`
    const { text, truncated, spillPath } = value.stdout
    return truncated ? `${text}\n[output truncated; full output: ${spillPath}]` : text
  },
  job_output: ({ text, job }) => `${text.replace(/\n?$/, '\n')}[status: ${job.status}]`,
}

async function harness({ config, mode, root = scratch() } = {}) {
  const mounts = [
    [Store, { root }],
    [policy, { maxInlineBytes: 50_000, preview: 'digest', ...config }],
  ]
  const registry = await mountRegistry(mounts, mode)
  registry.ctx.provide('shell', { config: { maxOutputBytes: { get: () => 64_000 } } })
  let value
  for (const [name, render] of Object.entries(RENDER)) {
    const output = { schema: { type: 'json' }, render: (_, given) => [{ type: 'text', text: render(given) }] }
    registry.ctx.tools.register(
      defineTool({ name, description: name, parameters: {}, output, execute: async () => value }),
    )
  }
  const returning = (given) => void (value = given)
  const shown = async (name, given, overrides) =>
    textOf((await (returning(given), registry.call(name, {}, overrides))).content)
  const job = (text, more) => shown('job_output', { text, job: { id: 'bash-1', status: 'running', ...more } })
  return { ...registry, root, returning, shown, job }
}

const cut = (whole, spillPath = shellFile(whole)) => ({
  kind: 'foreground',
  exitCode: 0,
  stdout: { text: whole.slice(-64_000), truncated: true, spillPath },
  stderr: { text: '', truncated: false },
})

test('a promoted command is a first read, and each read from the ring is recovered up to what it showed', async (t) => {
  const { shown, job } = await harness()
  const [first, small, second, later] = [
    numbered(0, 9e4),
    'a small read\n',
    numbered(9e4, 2e5),
    numbered(2e5, 3e5),
  ]
  const path = shellFile(first + small)
  const promoted = {
    kind: 'promoted',
    jobId: 'bash-1',
    timeoutMs: 60_000,
    output: throughRing(first) + dropped(path),
  }
  t.true(read(noticeOf(await shown('bash', promoted)).locator) === `${first}\n[still running after 60000ms]`)
  await job(small)
  fs.appendFileSync(path, second + later)
  for (const text of [second, later]) {
    const { locator, hint } = noticeOf(await job(throughRing(text) + dropped(path)))
    t.true(read(locator) === `${text}[status: running]`)
    t.notRegex(hint, /lost|part/)
  }
})

test("a read that names another command's file, or none, is not called whole", async (t) => {
  const { shown, job } = await harness()
  const whole = `SECRET\n${numbered(0, 9e4)}`
  const [theirs, unclaimed] = [shellFile(whole), shellFile(whole)]
  await shown('bash', cut(whole, theirs))
  for (const text of [
    throughRing(whole) + dropped(theirs),
    lines(90_000) + whole.slice(-9000) + dropped(unclaimed),
    throughRing(whole) + dropped('(unavailable)'),
  ]) {
    const { locator, hint } = noticeOf(await job(text))
    t.false(read(locator).includes('SECRET'))
    t.regex(hint, /is lost|only part of the output/)
  }
})

test("a remote shell's line that names the full output stays", async (t) => {
  const { shown, job } = await harness()
  const [whole, remote] = [numbered(0, 9e4), '/home/user/.dsh/spill/stdout.log']
  for (const text of [
    await shown('bash', cut(whole, remote)),
    await job(throughRing(whole) + dropped(remote)),
  ]) {
    t.true(text.includes(`full output: ${remote}]\n`))
    t.notRegex(text, /lost/)
  }
})

test("a job's longer detail, and the persistent shell's marker, are recorded as failures", async (t) => {
  const { shown, job } = await harness({ config: { maxInlineBytes: 2000 } })
  const recordOf = (text) => JSON.parse(read(recordPathOf(noticeOf(text).locator)))
  const detail = 'exit code: 1; [sandbox: denied]'
  t.like(recordOf(await job(lines(9000), { status: 'completed', detail })), { exitCode: 1, failed: true })
  for (const exitCode of [0, 2]) {
    const text = await shown('bash', `${lines(9000)}\n[Command finished with exit code ${exitCode}]`)
    t.like(recordOf(text), { exitCode, failed: exitCode > 0 })
  }
})

test('whatever a listener makes of the whole output, it does not flood the model', async (t) => {
  const listeners = {
    value: async (_, { value }) => ({ kind: 'accept', value }),
    block: async (_, { content }) => ({ kind: 'block', feedback: content }),
    content: async (_, { content }, next) => ({ ...(await next()), content }),
  }
  for (const [name, listener] of Object.entries(listeners)) {
    const { ctx, shown } = await harness()
    ctx.on('tools/post-execute', listener, { prepend: true })
    const text = await shown('bash', cut(numbered(0, 9e4)))
    t.true(text.length < 64_300 && text.endsWith('line 89999\n'), name)
  }
})

test('a call inside run_code stays as the shell gave it', async (t) => {
  const { call, returning } = await harness({ mode: 'both' })
  returning(cut(numbered(0, 9e4)))
  const code = 'return (await tools.bash({})).stdout.text.length'
  t.is(textOf((await call('run_code', { code, description: 'call' })).content), '64000')
})

test('cancelling a call stops its save', async (t) => {
  const { ctx, root, shown, warnings } = await harness()
  const controller = new AbortController()
  ctx.on('tools/post-execute', (_, __, next) => (setImmediate(() => controller.abort()), next()))
  t.regex(await shown('bash', cut(lines(40e6)), { signal: controller.signal }), /abort/)
  t.deepEqual([filesUnder(root), warnings], [[], []])
})

test("the stock policy's cap is read as it is in force", async (t) => {
  const registry = await mountRegistry([[Store, { root: scratch() }]])
  const config = { maxInlineTokens: { __jsExpr: '250 * 2' } }
  const fiber = { config, effectiveConfig: { maxInlineTokens: 500 }, await() {}, restart() {} }
  registry.ctx.provide('loader', { entries: () => [{ options: { id: 'spill-policy' }, fiber }] })
  await registry.ctx.plugin(digest, {})
  registry.define('tool', lines(9000))
  const shown = textOf((await registry.call('tool')).content)
  t.true(shown.length <= 2000 && read(noticeOf(shown).locator) === lines(9000))
})

testWith('a child Node')(
  'where the boot goes on without the store, one line on stderr says so',
  async (t) => {
    async function boot(config) {
      const { mountRegistry } = await import('./support/registry.ts')
      const registry = await mountRegistry([
        [await import('dsh-spill-native/policy'), { maxInlineBytes: 999 }],
      ])
      const { default: Store } = await import('dsh-spill-native')
      await Promise.allSettled([registry.ctx.plugin(Store, config)])
      registry.define('tool', lines(9000))
      for (let calls = 0; calls < 3; calls++) await registry.call('tool')
    }
    for (const config of [{ root: '' }, { cleanupPeriodDays: -1 }]) {
      const { stderr } = await start(node(boot, config)).ended
      t.regex(stderr, /^dsh-spill-native: no spill store is mounted.*reach the model whole.*doctor.*\n$/)
    }
  },
)

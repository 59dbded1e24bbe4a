/** Runs a test suite that has one failure, and shows what a model is given of it: by stock, and by us. */

import { spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import StockStore from '@deepseek-ai/dsh-spill-local'
import * as stockPolicy from '@deepseek-ai/dsh-spill-policy'
import OurStore from 'dsh-spill-native'
import * as ourPolicy from 'dsh-spill-native/policy'
import { mountRegistry, noticeOf, textOf, type Mount } from '../support/registry.ts'
import { PROJECT } from './run.js'

const COLUMN = 46
const SUITE = `import assert from 'node:assert'
import test from 'node:test'
Error.stackTraceLimit = 1
for (let n = 1; n <= 1500; n++) test('totals order ' + n, () => assert.strictEqual(n === 700 ? 41 : 42, 42))`

const root = join(PROJECT, '.tools', 'demo')
mkdirSync(root, { recursive: true })
writeFileSync(join(root, 'cart.test.js'), SUITE)
const run = spawnSync(process.execPath, ['--test', '--test-reporter=tap', 'cart.test.js'], {
  cwd: root,
  encoding: 'utf8',
})
const result = `${run.stdout.replaceAll(root, '/shop')}[exit code: ${run.status}]`

async function shownBy(...mounts: Mount[]): Promise<string> {
  const registry = await mountRegistry(mounts)
  registry.define('tests', result)
  return textOf((await registry.call('tests')).content)
}

const cap = { maxInlineBytes: 50_000 }
const stock = await shownBy([StockStore, { root }], [stockPolicy, cap])
const ours = await shownBy(
  [OurStore, { root, cleanupPeriodDays: 0 }],
  [ourPolicy, { ...cap, preview: 'digest', maxPreviewBytes: 'auto' }],
)

function column(name: string, shown: string, height = Infinity): string[] {
  const lines = noticeOf(shown).preview.split('\n')
  const unprinted = lines.splice(height / 2, lines.length - height + 1)
  const failures = unprinted.filter((line) => line.startsWith('not ok')).length
  if (unprinted.length > 0)
    lines.splice(height / 2, 0, `⋮ ${unprinted.length} more lines, ${failures} of them "not ok"`)
  return [`${name}: ${Buffer.byteLength(shown).toLocaleString('en')} bytes`, '─'.repeat(COLUMN), ...lines]
}

const right = column('dsh-spill-native', ours)
const left = column('Stock', stock, right.length - 2)
const { locator } = noticeOf(ours)
const whole = readFileSync(locator, 'utf8') === result
console.log(`node --test printed ${Buffer.byteLength(result).toLocaleString('en')} bytes, and one of its 1,500 tests failed. The model is given:

${right.map((line, at) => `${(left[at] ?? '').padEnd(COLUMN)} │ ${line}`.trimEnd()).join('\n')}

Ours ends: ${ours.slice(ours.lastIndexOf('\n') + 1)}
That file is ${whole ? 'the same as' : 'DIFFERENT FROM'} what the tool returned.`)
process.exitCode = whole ? 0 : 1

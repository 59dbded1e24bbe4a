/** Runs one oversized result through the harness's real registry and stock policy, and our store. */

import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import * as policy from '@deepseek-ai/dsh-spill-policy'
import Store from 'dsh-spill-native'
import { mountRegistry, noticeOf, textOf } from '../support/registry.ts'
import { PROJECT } from './run.js'

const MAX_INLINE_BYTES = 600
const result = Array.from({ length: 50_000 }, (_, n) => `✓ case ${n + 1} passed\n`).join('')

const registry = await mountRegistry([
  [Store, { root: join(PROJECT, '.tools', 'demo'), cleanupPeriodDays: 0 }],
  [policy, { maxInlineBytes: MAX_INLINE_BYTES }],
])
registry.define('run_tests', result)
const shown = textOf((await registry.call('run_tests')).content)

const { locator } = noticeOf(shown)
const { size, mode } = statSync(locator)
const whole = readFileSync(locator, 'utf8') === result
console.log(`A tool returned ${Buffer.byteLength(result)} bytes. With a cap of ${MAX_INLINE_BYTES}, the model sees:

${shown.replace(/^/gm, '  | ')}

The saved file: ${locator}
${size} bytes, mode ${(mode & 0o777).toString(8)}, ${whole ? 'the same as' : 'DIFFERENT FROM'} what the tool returned`)
process.exitCode = whole ? 0 : 1

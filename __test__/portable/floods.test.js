// Text beside images, and results that add up within one step.

import test from 'ava'
import Store from 'dsh-spill-native'
import * as policy from 'dsh-spill-native/policy'
import { mountRegistry, noticeOf, textOf } from '../../support/registry.ts'
import { lines, read, scratch } from '../support/store.js'

const text = (text) => ({ type: 'text', text })
const image = (attachmentId) => ({ type: 'image', attachment: { attachmentId, mediaType: 'image/png' } })
const agent = (id) => ({ session: { header: { id } } })

function mount(config) {
  return mountRegistry([
    [Store, { root: scratch() }],
    [policy, { maxInlineBytes: 50_000, preview: 'digest', ...config }],
  ])
}

test('the digest bounds the text beside images, and keeps them in their order', async (t) => {
  const content = [
    image('a'),
    text(lines(90_000)),
    image('b'),
    text(`${lines(2000)}\nerror: last\n`),
    image('c'),
  ]
  const [digest, ends] = [await mount(), await mount({ preview: 'ends' })]
  for (const registry of [digest, ends]) registry.define('tool', content)
  const [first, shown, ...rest] = (await digest.call('tool')).content
  t.deepEqual([first, ...rest], [image('a'), image('b'), image('c')])
  t.true(shown.text.includes('\nerror: last\n') && read(noticeOf(shown.text).locator) === textOf(content))
  t.deepEqual((await ends.call('tool')).content, content)
})

test('once a step is full, further results over 8 KB get a short digest, for that agent alone', async (t) => {
  const { ctx, define, call } = await mount({ maxStepBytes: '60KB' })
  for (const [name, bytes] of Object.entries({ read: 40_000, tool: 40_000, small: 8000 }))
    define(name, lines(bytes))
  const sizes = async (who, ...names) => {
    const shown = []
    for (const name of names) shown.push(textOf((await call(name, {}, { agent: agent(who) })).content).length)
    return shown.map((bytes) => (bytes <= 4096 ? 'short' : bytes))
  }
  t.deepEqual(await sizes('main', 'read', 'tool', 'tool', 'small', 'read'), [
    40_000,
    40_000,
    'short',
    8000,
    40_000,
  ])
  t.deepEqual(await sizes('subagent', 'tool', 'tool'), [40_000, 40_000])
  t.is(await ctx.waterfall('agent/pre-step', { agent: agent('main') }, () => 'entered'), 'entered')
  t.deepEqual([await sizes('main', 'tool'), await sizes('subagent', 'tool')], [[40_000], ['short']])
})

test('./policy counts no steps by default, and 0 turns the count off', async (t) => {
  for (const config of [{}, { maxStepBytes: 0 }]) {
    const { define, call } = await mount(config)
    define('tool', lines(40_000))
    for (let calls = 0; calls < 12; calls++) t.is(textOf((await call('tool')).content).length, 40_000)
  }
})

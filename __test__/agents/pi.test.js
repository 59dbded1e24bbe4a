import fs from 'node:fs'
import { dirname, join } from 'node:path'
import test from 'ava'
import { noticeOf } from '../../support/registry.ts'
import { AgentUser, ERROR, SECRET } from '../support/agents.js'

/** Like a careful redactor, it leaves a result alone unless it finds a secret. */
const REDACTOR = `export default (pi) => pi.on('tool_result', ({ content: [{ text }] }) => {
  if (text.includes('${SECRET}')) return { content: [{ type: 'text', text: text.replace('${SECRET}', '[redacted]') }] }
})`

const build = (user, options) => user.session(({ shell }) => shell('./build long'), options)

test('a failure keeps its exit code and its error flag, and a timeout is left alone', async (t) => {
  const user = new AgentUser('pi')
  await user.setup()
  await user.session(async ({ shell }) => {
    const { preview } = noticeOf(await shell('./build long 3'))
    t.true(preview.includes(ERROR) && preview.endsWith('\n[exit code: 3]'))
    t.regex(await shell('./build long; sleep 60', { timeout: 1 }), /Command timed out after 1 seconds$/)
  })
  const [transcript] = fs.globSync('.pi/agent/sessions/*/*.jsonl', { cwd: user.home })
  const entries = fs.readFileSync(join(user.home, transcript), 'utf8').trim().split('\n').map(JSON.parse)
  t.true(entries.find(({ message }) => message?.role === 'toolResult').message.isError)
})

test('a result that is cut for its many short lines stays within what pi shows', async (t) => {
  const user = new AgentUser('pi')
  await user.setup()
  const shown = await user.session(({ shell }) => shell('seq 3000'))
  t.is(fs.readFileSync(noticeOf(shown).locator, 'utf8').split('\n').length, 3001)
  t.true(shown.split('\n').length <= 2000)
})

for (const when of ['before', 'after']) {
  test(`a redactor that is installed ${when} ours sees the digest`, async (t) => {
    const user = new AgentUser('pi')
    user.write('redactor/package.json', { pi: { extensions: ['./index.js'] } })
    const install = () => user.run(['pi', 'install', dirname(user.write('redactor/index.js', REDACTOR))])
    for (const step of when === 'before' ? [install, () => user.setup()] : [() => user.setup(), install])
      await step()
    const shown = await build(user)
    t.true(shown.includes(ERROR) && shown.includes('the token [redacted]'))
    t.regex(await user.doctor(), /^ok/)
  })
}

test('ours does nothing behind an extension that might redact, and doctor names it', async (t) => {
  const user = new AgentUser('pi')
  await user.setup()
  user.write('.pi/agent/extensions/greet.ts', `export default (pi) => pi.on('session_start', () => {})`)
  t.true((await build(user)).includes(ERROR))
  t.regex(await build(user, { args: ['-e', user.write('given.js', REDACTOR)] }), /Full output: /)

  user.write('.pi/agent/extensions/redact.ts', REDACTOR)
  t.regex(await build(user), /Full output: /)
  t.regex(await user.doctor(), /^warn: ours does nothing, since .*redact\.ts runs before it[^\n]*$/)
})

test("ours leaves alone an extension's own bash, which might redact", async (t) => {
  const user = new AgentUser('pi')
  await user.setup()
  const ownBash = `import { createBashTool } from '@earendil-works/pi-coding-agent'
export default (pi) => pi.registerTool(createBashTool(process.cwd()))`
  await user.run(['pi', 'install', user.write('bash.js', ownBash)])
  t.regex(await build(user), /Full output: /)
})

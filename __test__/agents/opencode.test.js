import { dirname, join } from 'node:path'
import test from 'ava'
import { noticeOf } from '../../support/registry.ts'
import { AgentUser, ERROR, LONG, SECRET } from '../support/agents.js'
import { read } from '../support/store.js'

const SETTINGS = '.config/opencode/opencode.jsonc'

function writeRedactor(user) {
  user.write('redactor/package.json', { type: 'module', main: 'index.js' })
  const source = `export default async () => ({
  'tool.execute.after': async (_, result) => void (result.output = result.output.replace('${SECRET}', '[redacted]')),
})`
  return dirname(user.write('redactor/index.js', source))
}

const build = (user) => user.session(({ shell }) => shell('./build long'))

test('the digest says how a command ended and what opencode lost, within its limit', async (t) => {
  const user = new AgentUser('opencode')
  user.write(SETTINGS, { tool_output: { max_bytes: 6000 } })
  user.write(join(user.cwd, 'unended'), `${LONG}Linking the sh`)
  user.write(join(user.cwd, 'lose'), '#!/bin/sh\ntruncate -s 100000 ~/.local/share/opencode/tool-output/*\n')
  await user.setup()
  await user.session(async ({ shell }) => {
    const lastLine = async (...call) =>
      noticeOf(await shell(...call))
        .preview.split('\n')
        .at(-1)
    t.regex(
      await lastLine('./build long; ./lose'),
      /^\[\.\.\. opencode's file lacks the end .*The build has ended/,
    )
    t.regex(await lastLine('./build unended'), /^\[\.\.\. the output stops in the middle of a line/)
    t.regex(
      await lastLine('./build long; sleep 60', { timeout: 5000 }),
      /^\[\.\.\. .*exceeding timeout 5000 ms/,
    )

    const failure = await shell('./build long 3')
    t.true(failure.includes(ERROR) && noticeOf(failure).preview.endsWith('ended\n[exit code: 3]'))
    t.true(Buffer.byteLength(failure) <= 6000)
  })
})

test('a redactor from before ours sees the digest, and the settings get their comments back whole', async (t) => {
  const user = new AgentUser('opencode')
  const redactor = JSON.stringify(writeRedactor(user))
  const theirs = `{\n  "$schema": "https://opencode.ai/config.json",\n  "plugin": [\n    ${redactor} // Keeps secrets\n  ]\n}\n`
  const file = user.write(SETTINGS, theirs)
  await user.setup()
  const shown = await build(user)
  t.true(shown.includes(ERROR) && shown.includes('the token [redacted]'))
  await user.setup('--remove')
  t.is(read(file), theirs)
})

test('a redactor from after ours sees the digest, and if it is moved ahead, ours does nothing', async (t) => {
  const user = new AgentUser('opencode')
  await user.setup()
  await user.run(['opencode', 'plugin', writeRedactor(user), '--global'])
  const shown = await build(user)
  t.true(shown.includes(ERROR) && shown.includes('the token [redacted]'))

  const settings = JSON.parse(read(join(user.home, SETTINGS)))
  user.write(SETTINGS, { ...settings, plugin: settings.plugin.toReversed() })
  t.regex(await build(user), /^\.\.\.output truncated/)
  t.regex(await user.doctor(), /^fail: ours does nothing, since a plugin before it/)
  await user.setup()
  t.regex(await user.doctor(), /^ok/)
})

/** What holds for each agent. */

import fs from 'node:fs'
import { join } from 'node:path'
import test from 'ava'
import { noticeOf } from '../../support/registry.ts'
import { AgentUser, ERROR, LONG } from '../support/agents.js'
import { copyOf, DAY, filesUnder, lines, read, setAge } from '../support/store.js'

/** What each says when it cuts a result by itself, and the user's settings that `setup` has to keep. */
const AGENTS = {
  pi: { ownCut: /Full output: /, settings: '.pi/agent/settings.json', theirs: { theme: 'light' } },
  opencode: {
    ownCut: /^\.\.\.output truncated/,
    settings: '.config/opencode/opencode.json',
    theirs: { $schema: 'https://opencode.ai/config.json', share: 'disabled' },
  },
  'claude-code': {
    ownCut: /^<persisted-output>/,
    settings: '.claude/settings.json',
    theirs: { env: { A: 'b' } },
  },
}

for (const [name, { ownCut, settings, theirs }] of Object.entries(AGENTS)) {
  test(`${name}: a result that it would cut becomes a digest, whose file the model and the user can read`, async (t) => {
    const user = new AgentUser(name)
    const wide = `${LONG}${'wide '.repeat(20_000)}\n`
    user.write(join(user.cwd, 'short'), lines(20_000))
    user.write(join(user.cwd, 'wide'), wide)
    await user.setup()
    t.regex(await user.doctor(), /^ok: gets the digest/)

    await user.session(async ({ shell, read: readTool }) => {
      const short = await shell('./build short')
      // opencode may lose any of an output for which it has no file to wait for.
      if (name !== 'opencode') t.is(short.trim(), lines(20_000).trim())
      t.false(fs.existsSync(join(user.home, '.dsh')))

      const shown = await shell('./build long')
      const { preview, locator } = noticeOf(shown)
      t.true(preview.includes(ERROR) && preview.includes('The build has ended'))
      t.true(Buffer.byteLength(shown) <= 16_000)
      t.is(read(locator), LONG)
      t.regex(await readTool(locator, { offset: 2502, limit: 1 }), /total is not declared/)

      t.is((await user.cli(['show', '--last', '--project', '.'])).stdout, LONG)
      const { commands, shownBytes, stockBytes } = (await user.cli(['stats', '--json'])).json
      t.deepEqual([commands[0].command, shownBytes], ['./build long', Buffer.byteLength(shown)])
      t.true(name === 'claude-code' ? stockBytes === 2200 : stockBytes > 0 && stockBytes < 52_000)

      const copy = copyOf({ retrievalHint: noticeOf(await shell('./build wide')).hint })
      t.regex(await readTool(copy, { offset: 5004, limit: 1 }), /wide.*↩/)
    })
  })

  test(`${name}: setup says what it changed, can be repeated, and is undone by --remove`, async (t) => {
    const user = new AgentUser(name)
    const file = user.write(settings, theirs)
    t.is(await user.doctor(), '')
    t.regex(await user.setup(), /^Wrote .*^Ran .*^Restart /ms)
    t.like(JSON.parse(read(file)), theirs)

    const installed = read(file)
    t.is(await user.setup(), `${name} was set up already.\n`)
    t.is(read(file), installed)

    t.regex(await user.setup('--remove'), /^Removed /m)
    t.like(JSON.parse(read(file)), theirs)
    t.notRegex(read(file), /dsh-spill-native/)
    t.is(await user.doctor(), '')
    t.is(await user.setup('--remove'), 'There was nothing to remove.\n')
    t.regex(await user.session(({ shell }) => shell('./build long')), ownCut)
  })

  test(`${name}: its own result stands if the save fails, the addon does not load or the package is gone`, async (t) => {
    const user = new AgentUser(name)
    user.ownPackage()
    await user.setup()
    const build = () => user.session(({ shell }) => shell('./build long'))

    const notADirectory = user.write('.dsh', '')
    t.regex(await build(), ownCut)
    fs.rmSync(notADirectory)

    const addon = fs.readdirSync(user.package).find((file) => file.endsWith('.node'))
    fs.writeFileSync(join(user.package, addon), 'damaged')
    t.regex(await build(), ownCut)

    fs.rmSync(user.package, { recursive: true })
    t.regex(await build(), ownCut)
    delete user.package
    t.regex(await user.doctor(), /^fail: ours does nothing, since .*adapter\.js is gone$/)
  })
}

test("an agent's spills expire after 30 days", async (t) => {
  const user = new AgentUser('pi')
  await user.setup()
  const spill = async () => noticeOf(await user.session(({ shell }) => shell('./build long'))).locator
  const [root, old] = [join(user.home, '.dsh', 'spill'), await spill()]
  for (const file of filesUnder(root)) setAge(join(root, file), 31 * DAY)
  t.deepEqual([await spill(), old].map(fs.existsSync), [true, false])
})

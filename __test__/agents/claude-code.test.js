import fs from 'node:fs'
import { join } from 'node:path'
import test from 'ava'
import { noticeOf } from '../../support/registry.ts'
import { AgentUser, ERROR, LONG, SECRET } from '../support/agents.js'
import { lines, read } from '../support/store.js'

const SETTINGS = '.claude/settings.json'
const ANY_COMMAND = { args: ['--allowedTools', 'Bash'] }
const OWN_FAILURE = /^<error>Exit code 3\n.*characters truncated/s

async function withPrefix(settings = {}) {
  const user = new AgentUser('claude-code')
  user.write(SETTINGS, settings)
  await user.setup('--shell-prefix')
  return user
}

const failureOf = (shown) => noticeOf(/^<error>(.*)<\/error>$/s.exec(shown)[1])

function redactorHooks(user) {
  const source = `const { tool_response } = JSON.parse(require('fs').readFileSync(0, 'utf8'))
const updatedToolOutput = { ...tool_response, stdout: tool_response.stdout.replace('${SECRET}', '[redacted]') }
console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } }))`
  const command = `node '${user.write('redact.cjs', source)}'`
  return { hooks: { PostToolUse: [{ matcher: 'Edit|Bash', hooks: [{ type: 'command', command }] }] } }
}

async function installRedactor(user) {
  const plugins = [{ name: 'redactor', source: './' }]
  user.write('market/.claude-plugin/marketplace.json', { name: 'market', owner: { name: 'A user' }, plugins })
  user.write('market/.claude-plugin/plugin.json', { name: 'redactor' })
  user.write('market/hooks/hooks.json', redactorHooks(user))
  await user.run(['claude', 'plugin', 'marketplace', 'add', join(user.home, 'market')])
  await user.run(['claude', 'plugin', 'install', 'redactor@market'])
}

for (const when of ['before', 'after']) {
  test(`the hook and the prefix do nothing beside a redactor that is installed ${when} ours`, async (t) => {
    const user = new AgentUser('claude-code')
    if (when === 'before') await installRedactor(user)
    await user.setup('--shell-prefix')
    if (when === 'after') await installRedactor(user)
    await user.session(async ({ shell }) => {
      t.regex(await shell('./build long'), /^<persisted-output>.*the token \[redacted\]/s)
      t.regex(await shell('./build long 3'), OWN_FAILURE)
    })
    t.false(fs.existsSync(join(user.home, '.dsh')))
    t.regex(await user.doctor(), /^warn: ours does nothing, since redactor@market has a PostToolUse hook/)
  })
}

test("a hook that is added to the project's settings counts at once, wherever the shell has gone", async (t) => {
  const user = await withPrefix()
  fs.mkdirSync(join(user.cwd, 'sub'))
  await user.session(async ({ shell }) => {
    await shell('cd sub')
    t.true((await shell('../build ../long 3')).includes(ERROR))
    user.write(join(user.cwd, '.claude/settings.local.json'), redactorHooks(user))
    t.regex(await shell('../build ../long'), /^<persisted-output>/)
    t.regex(await shell('../build ../long 3'), OWN_FAILURE)
  }, ANY_COMMAND)
})

test("a marker says that Claude Code's file lacks the end", async (t) => {
  const user = new AgentUser('claude-code')
  await user.setup()
  const shown = await user.session(
    ({ shell }) => shell('yes a line of output | head -c 70000000'),
    ANY_COMMAND,
  )
  t.regex(noticeOf(shown).preview, /\[\.\.\. Claude Code's file lacks the end .* 70000000 bytes \.\.\.\]$/)
})

test('with the prefix, a failure is a digest with its code and flag, and the rules and cd hold', async (t) => {
  const user = await withPrefix({ permissions: { deny: ['Bash(./build denied:*)'] } })
  user.write(join(user.cwd, 'sub/denied'), 'It ran')
  await user.session(async ({ shell, read: readTool }) => {
    const shown = await shell(`./build 'long' "3"`)
    const { preview, locator } = failureOf(shown)
    t.true(preview.startsWith('Exit code 3\n') && preview.includes(ERROR) && !preview.includes('truncated'))
    t.regex(await readTool(locator, { offset: 2502, limit: 1 }), /total is not declared/)
    t.is((await user.cli(['show', '--last', '--failed'])).stdout, LONG)
    t.true(noticeOf(await shell('./build long')).preview.includes(ERROR))

    t.regex(await shell('./build denied'), /^<error>.*denied/)
    t.regex(await shell('touch made'), /^<error>/)
    t.false(fs.existsSync(join(user.cwd, 'made')))
    await shell('cd sub')
    t.is(await shell('cat denied'), 'It ran')
  })
  t.deepEqual(fs.readdirSync(join(user.home, '.claude/dsh-spill-native/notes')), [])
})

test('the prefix leaves alone what Claude Code shows whole, and takes the rest', async (t) => {
  const user = await withPrefix()
  const texts = {
    whole: `${lines(11_011)}.`,
    cut: `${lines(11_012)}.`,
    wide: '目录 and more\n'.repeat(900).trim(),
  }
  for (const [name, text] of Object.entries(texts)) user.write(join(user.cwd, name), text)
  await user.session(async ({ shell }) => {
    t.is(await shell('./build whole 3'), `<error>Exit code 3\n${texts.whole}</error>`)
    t.is(await shell('./build wide 3'), `<error>Exit code 3\n${texts.wide}</error>`)
    t.is(read(failureOf(await shell('./build cut 3')).locator), texts.cut)
    t.regex(await shell('diff cut /dev/null'), /^1,\d+d0\n.*No newline at end of file$/s)
    t.is(
      read(noticeOf(await shell('diff long /dev/null')).locator).split('\n').length,
      LONG.split('\n').length + 1,
    )
    for (const command of [
      'cat long | tee /dev/null | (cat; exit 3)',
      `cat long - <<E\n"it's" \\ $0\nE\n[[ a = b ]]`,
    ])
      t.true(failureOf(await shell(command)).preview.includes(ERROR), command)
  }, ANY_COMMAND)
})

test('the prefix starts Node only for a long failure, and keeps the shell and its environment', async (t) => {
  const user = await withPrefix()
  const log = user.write('started', '')
  const logger = user.write('log.cjs', `require('fs').appendFileSync('${log}', process.argv[1] + '\\n')`)
  const starts = () => read(log).split('failure.js').length - 1
  const env = {
    NODE_OPTIONS: `--require "${logger}"`,
    SHELL: '/bin/false',
    'a.b': 'c',
    'BASH_FUNC_f%%': '() { echo f; }',
  }
  await user.session(
    async ({ shell }) => {
      t.is(await shell('[[ -n $BASH_VERSION ]] && echo bash && false'), '<error>Exit code 1\nbash</error>')
      t.is(await shell('printenv a.b; f'), 'c\nf')
      await shell('./build long')
      t.is(starts(), 0)
      await shell('./build long 3')
      t.is(starts(), 1)
    },
    { ...ANY_COMMAND, env },
  )
})

test("the digest stays within the user's own limit", async (t) => {
  const user = await withPrefix({ bashOutputMaxChars: 5000 })
  await user.session(async ({ shell }) => {
    t.true(noticeOf(await shell('./build long')).preview.length < 5000)
    t.true(failureOf(await shell('./build long 3')).preview.includes(ERROR))
  })
})

test('the prefix never writes over the file of a background task, or one that a child holds', async (t) => {
  const user = await withPrefix()
  const until = (test) => `until ${test}; do sleep 0.05; done`
  await user.session(async ({ shell }) => {
    const started = [
      await shell('./build long 3', { run_in_background: true }),
      await shell(`./build long; ${until('[ -e go ]')}; (exit 3)`, { timeout: 1000 }),
    ]
    user.write(join(user.cwd, 'go'), '')
    for (const shown of started) {
      const file = /written to: (.+?\.output)/.exec(shown)[1]
      await shell(until(`grep -q 'exited with code 3' '${file}'`))
      t.true(read(file).startsWith(LONG))
    }
    t.regex(await shell(`setsid timeout 60 sh -c '${until('[ -e stop ]')}' & ./build long 3`), OWN_FAILURE)
    await shell('touch stop')
  }, ANY_COMMAND)
  t.false(fs.existsSync(join(user.home, '.dsh')))
})

test('the prefix runs commands without the package, and in a session that outlasts --remove', async (t) => {
  const user = new AgentUser('claude-code')
  user.ownPackage()
  await user.setup('--shell-prefix')
  fs.rmSync(user.package, { recursive: true })
  delete user.package
  await user.session(async ({ shell }) => {
    t.regex(await shell('./build long 3'), OWN_FAILURE)
    t.regex(await user.setup('--remove'), /^Unset CLAUDE_CODE_SHELL_PREFIX.*^Kept /ms)
    t.regex(await shell('./build long 3'), OWN_FAILURE)
  })
  t.notRegex(read(join(user.home, SETTINGS)), /dsh-spill-native/)
})

test("setup keeps our prefix until it is told to remove it, and never replaces the user's", async (t) => {
  const user = await withPrefix()
  t.is(await user.setup(), 'claude-code was set up already.\n')
  fs.rmSync(join(user.home, '.claude/dsh-spill-native-prefix.sh'))
  t.regex(await user.doctor(), /^fail: every command fails/)
  await user.setup('--remove', '--shell-prefix')
  t.regex(await user.doctor(), /^ok/)

  const theirs = {
    ...JSON.parse(read(join(user.home, SETTINGS))),
    env: { CLAUDE_CODE_SHELL_PREFIX: '/bin/log' },
  }
  const file = user.write(SETTINGS, theirs)
  await t.throwsAsync(user.setup('--shell-prefix'), {
    message: /already set to \/bin\/log, so nothing was changed/,
  })
  await user.setup('--remove')
  t.deepEqual(JSON.parse(read(file)).env, theirs.env)
})

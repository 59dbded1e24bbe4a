/** What `setup` and `doctor` make of an agent's files. The real agents are in __test__/agents. */

import fs from 'node:fs'
import { dirname, join } from 'node:path'
import test from 'ava'
import { otherHooks } from '../../dist/agents/claude-code/settings.js'
import { extensionsAhead } from '../../dist/agents/pi/order.js'
import { without } from '../../dist/cli/setup/json-edits.js'
import { cli } from '../support/cli.js'
import { modeOf, read, scratch } from '../support/store.js'

/** A directory with these files. An object is written as JSON, with `$DIR` for the directory. */
function tree(files) {
  const dir = scratch()
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(dir, name)), { recursive: true })
    const text = typeof content === 'string' ? content : JSON.stringify(content).replaceAll('$DIR', dir)
    fs.writeFileSync(join(dir, name), text)
  }
  return dir
}

const hooksFor = (matcher, event = 'PostToolUse') => ({ [event]: [{ matcher, hooks: [] }] })

function hasOtherHook(files) {
  const dir = tree(files)
  process.env.CLAUDE_CONFIG_DIR = join(dir, 'user')
  return otherHooks(join(dir, 'repo', 'project')).length > 0
}

test('a hook counts if its matcher could match Bash', (t) => {
  const counts = (...hook) => hasOtherHook({ 'user/settings.json': { hooks: hooksFor(...hook) } })
  for (const matcher of [undefined, '', '*', '.*', 'Bash', 'Edit|Bash', 'Edit, Bash', '^B', '^(?!Read)'])
    t.true(counts(matcher), matcher)
  for (const matcher of ['Edit|Write', 'mcp__.*']) t.false(counts(matcher), matcher)
  t.false(counts('Bash', 'PreToolUse'))
})

test('a hook is found wherever settings or a plugin can declare it', (t) => {
  const hooks = hooksFor('Bash')
  const installed = {
    'user/plugins/installed_plugins.json': { plugins: { 'p@m': [{ installPath: '$DIR/p' }] } },
  }
  const inMarket = (entry) => ({
    ...installed,
    'user/plugins/known_marketplaces.json': { m: { installLocation: '$DIR/m' } },
    'm/.claude-plugin/marketplace.json': { plugins: [{ name: 'p', ...entry }] },
  })
  const places = [
    { 'user/settings.json': `\uFEFF${JSON.stringify({ hooks })}\r\n` },
    { 'user/remote-settings.json': { hooks } },
    { 'repo/project/.claude/settings.json': { hooks } },
    { 'repo/.git': '', 'repo/.claude/settings.local.json': { hooks } },
    { 'user/skills/p/hooks/hooks.json': { hooks } },
    { ...installed, 'p/hooks/hooks.json': { hooks } },
    { ...installed, 'p/hooks/hooks.json': { modules: ['./code.js'] } },
    { ...installed, 'p/.claude-plugin/plugin.json': { hooks } },
    { ...installed, 'p/.claude-plugin/plugin.json': { hooks: { hooks } } },
    { ...installed, 'p/.claude-plugin/plugin.json': { hooks: ['./more.json'] }, 'p/more.json': { hooks } },
    inMarket({ hooks }),
    { ...inMarket({ source: './p' }), 'm/p/hooks/hooks.json': { hooks } },
  ]
  for (const files of places) t.true(hasOtherHook(files), JSON.stringify(files))

  const disabled = { 'user/settings.json': { enabledPlugins: { 'p@m': false } } }
  t.false(hasOtherHook({ ...installed, 'p/hooks/hooks.json': { hooks }, ...disabled }))
  t.false(hasOtherHook(inMarket({ source: './p' })))
  t.throws(() => hasOtherHook({ 'user/settings.json': '{\n"hooks":' }), {
    message: /settings\.json is not valid JSON/,
  })
})

test('an extension of pi counts if it loads before ours and might handle results', (t) => {
  const ahead = (files, argv) => {
    const dir = tree({ 'user/settings.json': { packages: ['dsh-spill-native', 'npm:later'] }, ...files })
    process.env.PI_CODING_AGENT_DIR = join(dir, 'user')
    return extensionsAhead(dir, argv).map((path) => path.replace(`${dir}/`, ''))
  }
  const alone = `import fs from 'node:fs'\nimport type { ExtensionAPI } from '@earendil-works/pi-coding-agent'`
  t.deepEqual(ahead({ 'user/extensions/alone.ts': alone, 'user/extensions/README.md': 'tool_result' }), [])
  t.deepEqual(ahead({ 'user/extensions/a.ts': `import './b.ts'` }), ['user/extensions/a.ts'])
  t.deepEqual(ahead({ '.pi/extensions/a/index.ts': '' }), ['.pi/extensions/a'])
  t.deepEqual(ahead({ '.pi/settings.json': { packages: [{ source: 'npm:a' }] } }), ['npm:a'])
  t.deepEqual(ahead({ 'a.js': `pi.on('tool_result')` }, ['pi', '--extension', 'a.js']), ['a.js'])
  const listed = { extensions: ['a', '-b'], packages: ['npm:c', './dsh-spill-native'] }
  t.deepEqual(ahead({ 'user/settings.json': listed }), ['user/a', 'npm:c'])
})

test('taking a value out of JSON keeps the comments and the layout', (t) => {
  const cases = [
    ['["a","b"]', [1], '["a"]'],
    ['["a","b"]', [0], '["b"]'],
    ['["a"]', [0], '[]'],
    ['[\r\n  "a", // one, two\r\n  "b" /* , */,\r\n]', [1], '[\r\n  "a", // one, two\r\n   /* , */\r\n]'],
    ['[\n  "a", // one, two\n  "b"]', [1], '[\n  "a" // one, two\n  ]'],
    ['[\n  "a",\n  "b" // one, two\n]', [1], '[\n  "a" // one, two\n]'],
    ['{\n  "a": 1,\n  "b": [2],\n  "c": 3\n}', ['b'], '{\n  "a": 1,\n  "c": 3\n}'],
    ['{\n  "a": 1,\n  "b": [2]\n}', ['b'], '{\n  "a": 1\n}'],
  ]
  for (const [text, path, expected] of cases) t.is(without(text, path), expected)
})

test('--remove needs no agent, and keeps a linked settings file and its mode', async (t) => {
  const dir = tree({
    'dotfiles.json': { packages: ['npm:a', 'dsh-spill-native'] },
    'dsh-spill-native/index.js': '',
  })
  fs.chmodSync(join(dir, 'dotfiles.json'), 0o600)
  fs.symlinkSync('dotfiles.json', join(dir, 'settings.json'))
  t.like(await cli(['setup', 'pi', '--remove'], { PATH: '', PI_CODING_AGENT_DIR: dir }), { status: 0 })
  t.deepEqual(fs.readdirSync(dir), ['dotfiles.json', 'settings.json'])
  t.is(read(join(dir, 'dotfiles.json')), '{"packages":["npm:a"]}')
  t.is(modeOf(join(dir, 'dotfiles.json')), '600')
})

test('setup says why it cannot go on, and changes nothing', async (t) => {
  const dir = tree({ 'settings.json': '{\n  "packages": [,]\n}' })
  const refusal = async (args, PATH = '') => {
    const { status, stderr } = await cli(['setup', ...args], { PATH, PI_CODING_AGENT_DIR: dir })
    return `${status} ${stderr}`
  }
  t.regex(await refusal([]), /^2 .*one of pi, opencode, claude-code/)
  t.regex(await refusal(['codex']), /^2 .*one of pi, opencode, claude-code/)
  t.regex(await refusal(['pi', '--shell-prefix']), /^2 .*only for claude-code/)
  t.regex(await refusal(['pi']), /^1 .*pi is not on the PATH/)
  t.regex(await refusal(['pi'], tree({ pi: '' })), /^1 .*settings\.json is not valid JSON: .* on line 2/)
  t.deepEqual(fs.readdirSync(dir), ['settings.json'])
})

/** Installs the pinned agents and the packed package, and runs __test__/agents. Arguments go to ava. */

import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fail, PROJECT, run } from './run.js'

/** Gives a command a network that has only loopback. */
const OFFLINE = ['unshare', '--net', 'sh', '-ec', 'ip link set lo up; exec "$@"', 'sh']

function npm(cwd: string, ...args: string[]): void {
  const cli = process.env.npm_execpath ?? fail('run this through npm')
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline', '--loglevel=error']
  run(process.execPath, [cli, ...args, ...flags], { cwd })
}

/** They take 900 MB, so they are kept until the lock changes. */
function installAgents(): string {
  const [pinned, dir] = [join(PROJECT, '__test__', 'data', 'agents'), join(PROJECT, '.tools', 'agents')]
  const [lock, stamp] = [fs.readFileSync(join(pinned, 'package-lock.json')), join(dir, 'installed-lock.json')]
  if (!fs.existsSync(stamp) || !fs.readFileSync(stamp).equals(lock)) {
    fs.cpSync(pinned, dir, { recursive: true })
    npm(dir, 'ci')
    fs.writeFileSync(stamp, lock)
  }
  return join(dir, 'node_modules')
}

function findRipgrep(): string {
  const path = spawnSync('sh', ['-c', 'command -v rg'], { encoding: 'utf8' }).stdout.trim()
  return path || fail('install ripgrep, since opencode needs it and cannot fetch it in the tests')
}

/** No install script has run, so the links go to the binaries for this platform. */
function linkPrograms(modules: string, bin: string): void {
  const platform = `${process.platform}-${process.arch}`
  const programs = {
    node: process.execPath,
    rg: findRipgrep(),
    pi: join(modules, '.bin', 'pi'),
    opencode: join(
      modules,
      `opencode-${platform}${process.arch === 'x64' ? '-baseline' : ''}`,
      'bin',
      'opencode',
    ),
    claude: join(modules, '@anthropic-ai', `claude-code-${platform}`, 'claude'),
  }
  fs.mkdirSync(bin)
  // A link to nothing would let the PATH find an agent of the machine's.
  for (const [name, path] of Object.entries(programs)) fs.symlinkSync(fs.realpathSync(path), join(bin, name))
}

/** Without its peers, which belong to the harness. */
function installPackage(dir: string): string {
  npm(PROJECT, 'pack', '--pack-destination', dir)
  const tarball = fs.readdirSync(dir).find((name) => name.endsWith('.tgz'))!
  npm(dir, 'install', '--prefix', dir, '--legacy-peer-deps', join(dir, tarball))
  return join(dir, 'node_modules', 'dsh-spill-native')
}

if (process.platform !== 'linux') fail('the tests of the agents run only on Linux')
const dir = fs.mkdtempSync(join(tmpdir(), 'dsh-agents-'))
process.on('exit', () => fs.rmSync(dir, { recursive: true, force: true }))
const env = { ...process.env, AGENTS_BIN: join(dir, 'bin'), PACKAGE_DIR: installPackage(dir) }
linkPrograms(installAgents(), env.AGENTS_BIN)

const canGoOffline = spawnSync(OFFLINE[0]!, [...OFFLINE.slice(1), 'true']).status === 0
const ava = [process.execPath, join(PROJECT, 'node_modules', '.bin', 'ava'), ...process.argv.slice(2)]
const [command = '', ...args] = [...(canGoOffline ? OFFLINE : []), ...ava]
run(command, args, { env })

/** `npm run cross -- [target...]`: builds for other platforms on Linux x64, and tests those that can run here. */

import { spawnSync } from 'node:child_process'
import { closeSync, copyFileSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, PROJECT, run } from '../run.js'
import { buildEnvironment, host, qemu, TOOLS, wine, withoutCxx, type Emulator } from './tools.ts'

interface Target {
  triple: string
  emulator?: (build: NodeJS.ProcessEnv) => Emulator
  /** zig cannot link for it, so it is only type-checked and linted. */
  checkOnly?: true
}

const TARGETS: Record<string, Target> = {
  'linux-x64-gnu': { triple: 'x86_64-unknown-linux-gnu.2.17', emulator: host },
  'linux-arm64-gnu': { triple: 'aarch64-unknown-linux-gnu.2.17', emulator: qemu },
  'win32-x64-gnu': { triple: 'x86_64-pc-windows-gnu', emulator: wine },
  'linux-x64-musl': { triple: 'x86_64-unknown-linux-musl' },
  'linux-arm64-musl': { triple: 'aarch64-unknown-linux-musl' },
  'darwin-x64': { triple: 'x86_64-apple-darwin' },
  'darwin-arm64': { triple: 'aarch64-apple-darwin' },
  'win32-x64-msvc': { triple: 'x86_64-pc-windows-msvc', checkOnly: true },
  'win32-arm64-msvc': { triple: 'aarch64-pc-windows-msvc', checkOnly: true },
}

const BUILD_STD = '-Zbuild-std=std,panic_unwind'
const build = buildEnvironment()

function check(triple: string): void {
  const env = { ...build, ...withoutCxx() }
  run('cargo', ['clippy', BUILD_STD, '--all-targets', '--target', triple, '--', '-D', 'warnings'], { env })
}

/** Returns the files that cargo made of this crate. */
function compile(triple: string, ...extra: string[]): string[] {
  const env = { ...build }
  if (triple.endsWith('musl')) env.RUSTFLAGS = '-C target-feature=-crt-static'
  // Lets zig compile simdutf's AVX-512 code, which still runs only where the CPU has it.
  if (triple.startsWith('x86_64')) env.CXXFLAGS = '-mevex512'
  const args = [
    'zigbuild',
    '--package=dsh-spill-native',
    BUILD_STD,
    '--release',
    '--target',
    triple,
    '--message-format=json-render-diagnostics',
    ...extra,
  ]
  const { status, stdout } = spawnSync('cargo', args, {
    cwd: PROJECT,
    env,
    stdio: ['ignore', 'pipe', 2],
    maxBuffer: 1e8,
  })
  if (status !== 0) fail(`${triple} does not build`)
  const messages: { filenames?: string[] }[] = stdout
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  return messages.findLast((message) => message.filenames)?.filenames ?? []
}

function emulate({ launcher, env }: Emulator, args: string[], extra: NodeJS.ProcessEnv = {}): void {
  // Node under Wine cannot write to a pipe.
  const log = join(TOOLS, 'output.log')
  const [input, output] = [openSync(log, 'w+'), openSync(log, 'a')]
  const [command = '', ...rest] = [...launcher, ...args]
  const { status } = spawnSync(command, rest, {
    cwd: PROJECT,
    env: { ...process.env, ...env, ...extra },
    stdio: [input, output, output],
  })
  ;[input, output].forEach(closeSync)
  process.stdout.write(readFileSync(log))
  if (status !== 0) fail(`${args[0]} failed`)
}

function cross(name: string): string {
  const { triple, emulator, checkOnly } =
    TARGETS[name] ?? fail(`no target ${name}; there are ${Object.keys(TARGETS).join(', ')}`)
  if (checkOnly) {
    check(triple)
    return 'type-checked'
  }
  const addon = join(TOOLS, `dsh-spill-native.${name}.node`)
  copyFileSync(
    compile(triple).find((file) => /\.(so|dll|dylib)$/.test(file)) ?? fail('cargo made no library'),
    addon,
  )
  if (!emulator) return 'built'

  const platform = emulator(build)
  emulate(platform, compile(triple, '--tests').slice(0, 1))
  const ava = ['node_modules/ava/entrypoints/cli.js', '--timeout=10m', '__test__/portable']
  emulate(platform, [platform.node, ...ava], { NAPI_RS_NATIVE_LIBRARY_PATH: (platform.drive ?? '') + addon })
  return 'built and tested'
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS)
console.log(names.map((name) => `${name}: ${cross(name)}`).join('\n'))

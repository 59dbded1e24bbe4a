// Builds the addon, its loader and the TypeScript. Arguments go to `napi build`.
// It runs on Node 20 too, so it is JavaScript.

import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, PROJECT, runBin } from './run.js'

/** napi's own message blames an npm bug, and names neither the platform nor what went wrong. */
const GENERATED_MESSAGE = /`Cannot find native binding\. `[^]*?node_modules directory\.',/
const OUR_MESSAGE = [
  '`dsh-spill-native has no working binary for ${process.platform}-${process.arch}${isMusl() ? "-musl" : ""} (` +',
  "(loadErrors.find((e) => e.code !== 'MODULE_NOT_FOUND')?.message.split('\\n')[0] ?? 'none is installed') +",
  "'). Reinstall it with optional dependencies allowed, or install a tarball built on this platform: ' +",
  "'run `npm ci && npm run build && npm pack` in its source, which needs Rust.',",
].join('\n        ')

const args = process.argv.slice(2)
const dist = join(PROJECT, 'dist')

if (args[0] === '--if-missing') {
  if (existsSync(dist) && readdirSync(PROJECT).some((name) => name.endsWith('.node'))) process.exit(0)
  args.shift()
}
if (spawnSync('cargo', ['--version']).error) {
  fail('building from source needs Rust 1.89 or later (https://rustup.rs) and a C++ compiler')
}

runBin('@napi-rs/cli', 'napi', ['build', '--platform', '--release', '--esm', ...args])

const loader = join(PROJECT, 'index.js')
const generated = readFileSync(loader, 'utf8')
if (!GENERATED_MESSAGE.test(generated))
  fail('the loader that napi generates has changed; update scripts/build.js')
writeFileSync(
  loader,
  generated.replace(GENERATED_MESSAGE, () => OUR_MESSAGE),
)

rmSync(dist, { recursive: true, force: true })
runBin('typescript', 'tsc', [])

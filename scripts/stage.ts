/**
 * `node scripts/stage.ts BINARIES OUT [--partial]` lays out the packages of a release: OUT/main, and
 * OUT/platforms/* for the .node files in BINARIES. The checkout itself names no optional dependency,
 * so that `npm ci` works whether or not they are published.
 */

import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { fail, PROJECT } from './run.js'

interface Manifest {
  name: string
  version: string
  main: string
  files: string[]
  [key: string]: unknown
}

const { values, positionals } = parseArgs({
  options: { partial: { type: 'boolean' } },
  allowPositionals: true,
})
const [binaries, out] = positionals
if (!binaries || !out) fail('usage: node scripts/stage.ts BINARIES OUT [--partial]')

// Provenance is accepted only if the package names the repository that built it.
const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: slug } = process.env
const repository = slug && { type: 'git', url: `git+${server}/${slug}.git` }

function readManifest(dir: string): Manifest {
  return JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))
}

function stage(from: string, to: string, files: string[], manifest: Manifest): void {
  for (const file of [...files, 'README.md']) cpSync(join(from, file), join(to, file), { recursive: true })
  cpSync(join(PROJECT, 'LICENSE'), join(to, 'LICENSE'))
  writeFileSync(join(to, 'package.json'), `${JSON.stringify({ ...manifest, repository }, null, 2)}\n`)
}

const main = readManifest(PROJECT)
const optionalDependencies: Record<string, string> = {}
for (const platform of readdirSync(join(PROJECT, 'npm'))) {
  const [from, to] = [join(PROJECT, 'npm', platform), join(out, 'platforms', platform)]
  const manifest = { ...readManifest(from), version: main.version }
  optionalDependencies[manifest.name] = manifest.version
  if (existsSync(join(binaries, manifest.main))) {
    stage(from, to, [], manifest)
    cpSync(join(binaries, manifest.main), join(to, manifest.main))
  } else if (!values.partial) fail(`${manifest.main} is not in ${binaries}`)
}

const files = main.files.filter((file) => file !== '*.node')
stage(PROJECT, join(out, 'main'), files, {
  ...main,
  files,
  optionalDependencies,
  scripts: undefined,
  devDependencies: undefined,
})

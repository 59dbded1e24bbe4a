/**
 * `node scripts/publish.ts STAGED [npm options]` publishes what scripts/stage.ts laid out: the platform
 * packages, then the one that depends on them. It skips what is published, so it can be run again.
 */

import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fail, run } from './run.js'

const [staged, ...npmOptions] = process.argv.slice(2)
if (!staged) fail('usage: node scripts/publish.ts STAGED [npm options]')

function isPublished(name: string, version: string): boolean {
  const { status, stdout, stderr } = spawnSync('npm', ['view', name, 'versions', '--json', ...npmOptions], {
    encoding: 'utf8',
  })
  if (status === 0) return [JSON.parse(stdout)].flat().includes(version)
  return stderr.includes('E404') ? false : fail(`could not look up ${name}:\n${stderr}`)
}

const platforms = readdirSync(join(staged, 'platforms')).map((name) => resolve(staged, 'platforms', name))
for (const dir of [...platforms, resolve(staged, 'main')]) {
  const { name, version }: { name: string; version: string } = JSON.parse(
    readFileSync(join(dir, 'package.json'), 'utf8'),
  )
  const tag = version.includes('-') ? 'next' : 'latest'
  if (isPublished(name, version)) console.log(`${name}@${version} is already published`)
  else run('npm', ['publish', dir, '--access', 'public', '--tag', tag, ...npmOptions])
}

import fs from 'node:fs'
import { join } from 'node:path'
import test from 'ava'
import { PROJECT, run } from '../support/child.js'
import { workspace } from '../support/harness.js'
import { serve } from '../support/npm-registry.js'
import { read } from '../support/store.js'

test('a release that failed halfway publishes the rest, with the main package last', async (t) => {
  const [binaries, staged, sent] = [workspace(), workspace(), []]
  const platforms = fs.readdirSync(join(PROJECT, 'npm'))
  for (const platform of platforms)
    fs.writeFileSync(join(binaries, `dsh-spill-native.${platform}.node`), 'binary')
  await run([process.execPath, 'scripts/stage.ts', binaries, staged])
  const names = Object.keys(JSON.parse(read(join(staged, 'main', 'package.json'))).optionalDependencies)
  t.true(
    names.every(
      (name) =>
        name.startsWith('@dsh-spill-native/') && read(join(PROJECT, 'index.js')).includes(`'${name}'`),
    ),
  )

  const published = platforms.slice(0, -2).map((platform) => join(staged, 'platforms', platform))
  const url = await serve(published, (name) => sent.push(name))
  const options = [`--registry=${url}`, `--${url.slice('http:'.length)}/:_authToken=mock`]
  await run([process.execPath, 'scripts/publish.ts', staged, ...options])
  t.deepEqual(sent, [...names.slice(-2), 'dsh-spill-native'])
})

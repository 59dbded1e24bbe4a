import test from 'ava'
import manifest from 'dsh-spill-native/package.json' with { type: 'json' }
import semver from 'semver'

const PUBLISHED = ['0.1.0-rc.8', '0.1.5-rc.2', '0.2.0-rc.2', '0.2.1-alpha.3', '0.2.3-alpha.1']
const LINES = [
  '0.1.1',
  '0.1.2',
  '0.1.3',
  '0.1.4',
  '0.1.5',
  '0.1.6',
  '0.1.7',
  '0.2.0',
  '0.2.1',
  '0.2.2',
  '0.2.3',
]
const ADMITTED = [
  ...PUBLISHED,
  '0.1.0',
  '0.2.30',
  ...LINES.flatMap((line) => [line, `${line}-alpha.1`, `${line}-rc.1`]),
]
const REFUSED = ['0.1.0-rc.6', '0.3.0-alpha.1', '0.3.0', '1.0.0']

test('the peer range and engines.dsh admit every known line of the harness', (t) => {
  const range = manifest.peerDependencies['@deepseek-ai/dsh-spill']
  t.is(manifest.engines.dsh, range)
  t.deepEqual(
    [...ADMITTED, ...REFUSED].filter((version) => semver.satisfies(version, range)),
    ADMITTED,
  )
})

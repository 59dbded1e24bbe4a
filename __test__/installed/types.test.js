import test from 'ava'
import { run } from '../support/child.js'

for (const packages of ['stock', 'ours']) {
  test(`code written for stock compiles against ${packages}`, async (t) => {
    const files = await run([
      'node_modules/.bin/tsc',
      '--project',
      `__test__/types/tsconfig.${packages}.json`,
      '--listFiles',
    ])
    t.is(/dsh-(spill-local|output-retention)\/lib/.test(files), packages === 'stock')
  })
}

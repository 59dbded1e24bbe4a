import fs from 'node:fs'
import { join } from 'node:path'
import test from 'ava'
import { PROJECT, run } from '../support/child.js'
import { snippets } from '../support/docs.js'
import { filesUnder, scratch } from '../support/store.js'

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

for (const page of ['README.md', 'docs/api.md']) {
  test(`the examples in ${page} pass tsc --strict, and save`, async (t) => {
    // Inside the package, where its own name resolves.
    const dir = fs.mkdtempSync(join(PROJECT, 'target', 'examples-'))
    t.teardown(() => fs.rmSync(dir, { recursive: true }))
    for (const [nth, code] of snippets(page, 'ts').entries()) {
      const [file, cwd] = [join(dir, `${nth}.ts`), scratch()]
      fs.writeFileSync(file, code)
      const options = '--ignoreConfig --strict --noEmit --skipLibCheck --module nodenext --types node'.split(
        ' ',
      )
      await run(['node_modules/.bin/tsc', ...options, file])
      const printed = await run([process.execPath, file], { cwd })
      t.true(filesUnder(cwd).some((saved) => printed.includes(saved)))
    }
  })
}

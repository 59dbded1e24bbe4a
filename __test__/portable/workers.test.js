import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import test from 'ava'
import { saveTextFile } from 'dsh-spill-native'
import { filesUnder, read, scratch } from '../support/store.js'

const BYTES = 20e6

/** Saves without end, and says so each time that it has begun. */
function startSaving(root) {
  const source = `import('dsh-spill-native').then(async ({ saveTextFile }) => {
    const { parentPort, workerData: root } = require('node:worker_threads')
    const save = (content) => saveTextFile({ root, sessionId: 's', suggestedName: 'a', content })
    for (const content = 'x'.repeat(${BYTES}); ; ) {
      const saves = [save(content), save(content), save(content)]
      parentPort.postMessage('saving')
      await Promise.all(saves)
    }
  })`
  return new Worker(source, { eval: true, workerData: root })
}

test('a worker can save, and its termination leaves no final name with part of a text', async (t) => {
  const root = scratch()
  for (const rounds of [1, 2, 1, 1]) {
    const worker = startSaving(root)
    for (let round = 0; round < rounds; round++) await once(worker, 'message')
    await worker.terminate()
  }
  const sizes = filesUnder(root)
    .filter((file) => file.endsWith('-a'))
    .map((file) => fs.statSync(join(root, file)).size)
  t.deepEqual(new Set(sizes), new Set([BYTES]))
  t.is(
    read((await saveTextFile({ root, sessionId: 's', suggestedName: 'b', content: 'after' })).path),
    'after',
  )
})

// Each read of a real job holds all that it has printed since the last one, and nothing else.

import fs from 'node:fs'
import * as fc from 'fast-check'
import { noticeOf } from '../../../support/registry.ts'
import { forAll } from '../../support/arbitrary.js'
import { read } from '../../support/store.js'

const [RETRYING, ERROR, MARKER, LATIN_1] = ['retrying\n', 'error: disk full\n', '[stderr]\n', 'caf\xe9\n']
const NOTICE = '[some output was dropped from memory; full output: (unavailable)]\n'

/** Lines, with a byte in each character, and how often each is printed. 8,000 of `8 bytes` just fill the shell's memory. */
const printed = fc.array(
  fc.tuple(
    fc.constantFrom(RETRYING, ERROR, MARKER, LATIN_1, NOTICE, '8 bytes\n', 'no end', '\xe4\xb8\xad\n'),
    fc.constantFrom(1, 1, 2, 100, 6000, 8000, 20_000),
  ),
  { maxLength: 3 },
)
const job = fc.array(fc.record({ stdout: printed, stderr: printed }), { minLength: 1, maxLength: 5 })

const times = (count, line) => [[line, count]]
const KNOWN = {
  'an error between equal lines': [
    { stdout: times(100, RETRYING), stderr: times(100, RETRYING) },
    { stdout: [...times(1, ERROR), ...times(20_000, RETRYING)] },
  ],
  'a job that prints the marker': [
    { stdout: [...times(20, MARKER), ...times(3000, ERROR)], stderr: times(20, MARKER) },
    { stdout: times(30_000, RETRYING), stderr: times(20, MARKER) },
  ],
  'Latin-1 that is longer as text': [
    { stdout: times(20_000, RETRYING), stderr: times(3000, `${'\xe9'.repeat(9)}\n`) },
  ],
  'enough to be streamed': [{ stderr: times(1, ERROR) }, { stderr: times(300_000, RETRYING) }],
}

/** Runs in the harness. It has a job print each round, and reads the job after each. */
async function readsOf({ ctx, call, bash, start }, rounds) {
  await bash('rm -f stdout stderr; mkfifo stdout stderr')
  const id = await start('cat stdout & cat stderr >&2; wait')
  const { collected } = [...ctx.get('subprocess').live].at(-1)
  const pipes = {
    stdout: await fs.promises.open('stdout', 'w'),
    stderr: await fs.promises.open('stderr', 'w'),
  }
  const reads = []
  for (const round of rounds) {
    for (const [name, lines] of Object.entries(round)) {
      const bytes = Buffer.from(lines.map(([line, count]) => line.repeat(count)).join(''), 'latin1')
      const received = () => collected[name].readFrom(0).nextOffset
      const total = received() + bytes.length
      await pipes[name].writeFile(bytes)
      while (received() < total) await new Promise((resolve) => setTimeout(resolve, 1))
    }
    const wait = round === rounds.at(-1)
    if (wait) await Promise.all(Object.values(pipes).map((pipe) => pipe.close()))
    reads.push(await call('job_output', { job_id: id, wait }))
  }
  return reads
}

function expectedRead({ stdout = [], stderr = [] }, isLast) {
  const [out, errors] = [stdout, stderr].map((lines) =>
    Buffer.from(lines.map(([line, count]) => line.repeat(count)).join(''), 'latin1').toString(),
  )
  const sections = [out || (errors ? '' : '(no new output)'), errors && MARKER + errors].filter(Boolean)
  const body = sections.map((text) => (text.endsWith('\n') ? text : `${text}\n`)).join('')
  return body + (isLast ? '[status: completed, exit code: 0]' : '[status: running]')
}

export async function checkJobs(t, user) {
  await user.drive(async (inside) => {
    async function check(rounds) {
      for (const [n, shown] of (await inside(readsOf, rounds)).entries()) {
        const whole = shown.endsWith(')') ? read(noticeOf(shown).locator) : shown
        const expected = expectedRead(rounds[n], n === rounds.length - 1)
        if (whole !== expected)
          throw new Error(`read ${n} has ${whole.length} characters, not the ${expected.length}`)
        if (/is lost|only part/.test(shown)) throw new Error(`read ${n} says that it is not whole`)
      }
    }
    for (const [name, rounds] of Object.entries(KNOWN)) await t.notThrowsAsync(check(rounds), name)
    await forAll(t, 40, [job], check)
  })
}

/** Runs contenders turn by turn, so that a noisy machine slows them alike. */

import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'

/** Takes one sample. Whatever it does outside {@link timed} is not counted. */
export type Sampler = () => Promise<number>

const LONG_SAMPLE_MS = 10

/** Or one contender's garbage is collected on the next one's time. */
async function collectGarbage(): Promise<void> {
  if (!globalThis.gc) throw new Error('run the benchmark with --expose-gc, as npm run bench does')
  globalThis.gc()
  // Buffers are freed on another thread.
  await sleep(10)
}

/** The median sample of each, after a warm-up. The order changes from round to round. */
export async function interleave<Name extends string>(
  rounds: number,
  samplers: Record<Name, Sampler>,
): Promise<Record<Name, number>> {
  const contenders = Object.entries<Sampler>(samplers).map(([name, sample]) => ({
    name,
    sample,
    samples: [] as number[],
  }))
  let seed = 1
  const draw = (): number => (seed = (seed * 48271) % 0x7fffffff)
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    const shuffled = contenders.map((each) => ({ ...each, place: draw() })).sort((a, b) => a.place - b.place)
    for (const { sample, samples } of shuffled) {
      const value = await sample()
      if (round >= 0) samples.push(value)
      if (value > LONG_SAMPLE_MS) await collectGarbage()
    }
  }
  return Object.fromEntries(contenders.map(({ name, samples }) => [name, median(samples)])) as Record<
    Name,
    number
  >
}

/** Milliseconds that `work` takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** The longest that the event loop goes without turning during `work`, in milliseconds. */
export async function longestStall(work: () => Promise<unknown>): Promise<number> {
  let [longest, last, running] = [0, performance.now(), true]
  const done = work().finally(() => (running = false))
  do {
    await nextTurn()
    const now = performance.now()
    longest = Math.max(longest, now - last)
    last = now
  } while (running)
  await done
  return longest
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length)
}

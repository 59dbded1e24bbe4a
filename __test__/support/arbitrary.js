import * as fc from 'fast-check'

/** Repeatable by default. `FUZZ_SEED` and `FUZZ_RUNS` turn the tests into a fuzzer. */
export async function forAll(t, runs, arbitraries, check) {
  const settings = {
    seed: Number(process.env.FUZZ_SEED ?? 20_260),
    numRuns: Number(process.env.FUZZ_RUNS ?? runs),
  }
  const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)))
  await t.notThrowsAsync(fc.assert(property, settings))
}

/** Every UTF-8 width at both its edges, and each half of a surrogate pair alone. */
export const CHARACTERS = [
  'a',
  '\n',
  '\r\n',
  '\0',
  '\x7f',
  '\x80',
  'é',
  '\xff',
  '\u0100',
  '\u07ff',
  '\u0800',
  '中',
  '\uffff',
  '😀',
  '\ud83d',
  '\ude00',
]

export const shortText = fc
  .array(fc.constantFrom(...CHARACTERS), { maxLength: 12 })
  .map((parts) => parts.join(''))

/** The sizes at which the retainer's batch, a slice and a written block end. */
const BOUNDARIES = [4096, 32 << 10, 64 << 10, 256 << 10]

/** Awkward characters that straddle one of the {@link BOUNDARIES}. */
export const textOverBoundary = fc
  .tuple(
    fc.constantFrom('x', 'é', '中'),
    fc.constantFrom(...BOUNDARIES),
    fc.integer({ min: 0, max: 8 }),
    shortText,
    fc.nat(40_000),
  )
  .map(
    ([filler, boundary, before, middle, after]) =>
      filler.repeat(boundary - before) + middle + 'y'.repeat(after),
  )

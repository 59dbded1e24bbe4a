/** The harness's configuration, as its loader has it. */

import type { Context, Fiber } from '@deepseek-ai/cordis'

export interface Row {
  options: { id: string; name?: string }
  disabled: boolean
  fiber?: Fiber & { effectiveConfig?: object }
}

/** The rows that are on. Nothing where there is no loader. */
export function rowsOf(ctx: Context): Row[] | undefined {
  const loader: { entries(): Iterable<Row> } | undefined = ctx.get('loader')
  return loader && [...loader.entries()].filter((row) => !row.disabled)
}

/** In later harnesses, `config` is as it was written, with `!!js` not yet evaluated. */
export function configOf(fiber: Row['fiber']): object {
  const config: object = fiber?.effectiveConfig ?? fiber?.config ?? {}
  return Object.fromEntries(Object.entries(config).map(([key, value]) => [key, inForce(value)]))
}

/** In later harnesses, a setting that can change while they run is an object. */
function inForce(setting: unknown): unknown {
  const { get } = Object(setting)
  return typeof get === 'function' ? get.call(setting) : setting
}

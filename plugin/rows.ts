/** The harness's configuration, as its loader has it. */

import type { Context, Fiber } from '@deepseek-ai/cordis'

export interface Row {
  options: { id: string; name?: string }
  disabled: boolean
  fiber?: Fiber & { effectiveConfig?: object }
}

export interface Loader {
  entries(): Iterable<Row>
  import(name: string): Promise<unknown>
}

/** Returns a function that gives the running plugin of the row `id`. The rows are searched only while there is none. */
export function watchRow(ctx: Context, id: string): () => Row['fiber'] {
  let fiber: Row['fiber']
  return () => {
    if (fiber?.uid) return fiber
    const loader: Loader | undefined = ctx.get('loader')
    fiber = [...(loader?.entries() ?? [])].find((row) => row.options.id === id && !row.disabled)?.fiber
    return fiber
  }
}

/** The row that a plugin was loaded from. One that code has mounted inherits the row of that code, and has none. */
export function rowOf(fiber: Fiber & { entry?: Row }): Row['options'] | undefined {
  return fiber.entry?.fiber?.uid === fiber.uid ? fiber.entry.options : undefined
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

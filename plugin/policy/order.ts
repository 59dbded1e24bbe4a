/**
 * Our place among an event's listeners. In a waterfall, the first is the outermost and has the last word. We stand
 * outside all the others, so that each has had its say before anything is saved. Only the stock policy stands
 * outside us, since it must not spill a result before we do.
 */

import type { Context, Fiber } from '@deepseek-ai/cordis'
import { rowOf, type Row } from '../rows.ts'

/** As cordis keeps a listener. */
export interface Listener {
  ctx: { fiber: Fiber }
}

/** The list that cordis itself reads. It is private, so a later cordis may give nothing. */
export function listenersOf(ctx: Context, event: string): Listener[] | undefined {
  const { _hooks: listeners }: { _hooks?: Record<string, Listener[] | undefined> } = Object(ctx.events)
  return listeners && (listeners[event] ?? [])
}

/** Adds the listeners, and keeps them in that place whatever is prepended later. */
export function listenOutermost(
  ctx: Context,
  listeners: Record<string, (...args: never[]) => unknown>,
): void {
  const { uid } = ctx.fiber
  const rankOf = ({ ctx: { fiber } }: Listener): number =>
    isStockPolicy(fiber) ? 0 : fiber.uid === uid ? 1 : 2
  const takePlace = (event: string): unknown => listenersOf(ctx, event)?.sort((a, b) => rankOf(a) - rankOf(b))
  for (const [event, listener] of Object.entries(listeners)) {
    ctx.on(event as never, listener as never, { prepend: true })
    takePlace(event)
  }

  // cordis sends this before it adds a listener, and leaves the adding to whoever returns a disposer.
  let isAdding = false
  function add(this: Context, event: string, listener: never, options: never): unknown {
    if (isAdding || !Object.hasOwn(listeners, event)) return undefined
    isAdding = true
    try {
      return this.on(event as never, listener, options)
    } finally {
      isAdding = false
      takePlace(event)
    }
  }
  ctx.on('internal/listener', add as never, { global: true })
}

function isStockPolicy(fiber: Fiber & { entry?: Row }): boolean {
  return fiber.entry ? rowOf(fiber)?.name === '@deepseek-ai/dsh-spill-policy' : fiber.name === 'spill-policy'
}

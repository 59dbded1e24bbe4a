/** Whether anyone but the harness itself listens to tool calls. In doubt, someone does. */

import type { Context } from '@deepseek-ai/cordis'
import { rowsOf, type Row } from '../rows.ts'

const OWN = /^(@deepseek-ai\/|cordis:|dsh-spill-native(\/|$))/

/** The events that are shown a result. The last one is shown every event, and can add listeners to it. */
const WATCHING = ['tools/execute', 'tools/post-execute', 'tools/result', 'internal/dispatch']

/** As cordis keeps a listener. */
interface Listener {
  ctx: { fiber: { uid: number | null; entry?: Row } }
}

export function hasOtherListeners(ctx: Context): boolean {
  return !rowsOf(ctx)?.every(isOwn) || !WATCHING.every((event) => listenersOf(ctx, event)?.every(isOfOwnRow))
}

/** Whether someone else hears of a dispatch before we do, and so could wrap the tool before we do. */
export function isOvertaken(ctx: Context): boolean {
  const isOurs = (listener: Listener): boolean => listener.ctx.fiber.uid === ctx.fiber.uid
  const first = listenersOf(ctx, 'internal/dispatch')?.find((each) => isOurs(each) || !isOfOwnRow(each))
  return !first || !isOurs(first)
}

function listenersOf(ctx: Context, event: string): Listener[] | undefined {
  const { _hooks: listeners }: { _hooks?: Record<string, Listener[] | undefined> } = Object(ctx.events)
  return listeners && (listeners[event] ?? [])
}

/** A plugin that code has mounted inherits the row of that code, but is not the row's own fiber. */
function isOfOwnRow({ ctx: { fiber } }: Listener): boolean {
  return fiber.entry !== undefined && fiber.entry.fiber?.uid === fiber.uid && isOwn(fiber.entry)
}

/** The harness's plugins for hooks run the user's commands. */
function isOwn({ options: { name = '' } }: Row): boolean {
  return OWN.test(name) && !name.includes('hook')
}

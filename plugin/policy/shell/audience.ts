/** Whether anyone but the harness itself listens to tool results. In doubt, someone does. */

import type { Context } from '@deepseek-ai/cordis'
import { rowsOf, type Row } from '../rows.ts'

const OWN = /^(@deepseek-ai\/|cordis:|dsh-spill-native(\/|$))/

/** As cordis keeps a listener. */
interface Listener {
  ctx: { fiber: { entry?: Row } }
}

export function hasOtherListeners(ctx: Context): boolean {
  const rows = rowsOf(ctx)
  const { _hooks: listeners }: { _hooks?: Record<string, Listener[] | undefined> } = Object(ctx.events)
  // A plugin that code has mounted, and not a row, does not show in the loader.
  const isOfARow = ({ ctx: { fiber } }: Listener): boolean =>
    fiber.entry !== undefined && fiber.entry.fiber?.uid === Object(fiber).uid && isOwn(fiber.entry)
  return !rows?.every(isOwn) || !listeners?.['tools/post-execute']?.every(isOfARow)
}

/** The harness's plugins for hooks run the user's commands. */
function isOwn({ options: { name = '' } }: Row): boolean {
  return OWN.test(name) && !name.includes('hook')
}

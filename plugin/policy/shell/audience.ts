/** Whether anyone but the harness itself listens to tool calls. In doubt, someone does. */

import type { Context } from '@deepseek-ai/cordis'
import { listenersOf, type Listener } from '../order.ts'
import { rowOf } from '../../rows.ts'

/** The events that are shown a result. The last one is shown every event, and can add listeners to it. */
const WATCHING = ['tools/execute', 'tools/post-execute', 'tools/result', 'internal/dispatch']

export function hasOtherListeners(ctx: Context, events = WATCHING): boolean {
  const { uid } = ctx.fiber
  const isKnown = (each: Listener): boolean => each.ctx.fiber.uid === uid || isOfHarness(each)
  return !events.every((event) => listenersOf(ctx, event)?.every(isKnown))
}

/** The harness's plugins for hooks run the user's commands, so they do not count. */
function isOfHarness({ ctx: { fiber } }: Listener): boolean {
  const name = rowOf(fiber)?.name ?? ''
  return name.startsWith('@deepseek-ai/') && !name.includes('hook')
}

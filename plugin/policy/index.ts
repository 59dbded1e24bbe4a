/** Bounds tool results as the stock policy does, with a preview that says which lines are missing. */

import type { Context, Events } from '@deepseek-ai/cordis'
import z from '@deepseek-ai/schemastery'
import { bound } from './bound.ts'

export interface Config {
  /** The most UTF-8 bytes of a result that stay inline. Without it, the policy does nothing. */
  maxInlineBytes?: number
}

export const name = 'spill-native-policy'
export const inject: string[] = ['tools']
export const Config: z<Config> = z.object({ maxInlineBytes: z.number() })

export function apply(ctx: Context, { maxInlineBytes: cap }: Config = {}): void {
  if (cap === undefined) return
  if (!Number.isInteger(cap) || cap < 0) {
    throw new Error(`${name}: maxInlineBytes must be a non-negative integer, not ${cap}`)
  }

  const boundResult: Events['tools/post-execute'] = async (exec, result, next) => {
    const decision = await next()
    if (decision.kind !== 'accept' || Object.hasOwn(decision, 'value')) return decision
    // A nested result goes to a program, and a spilled `read` would only send the model to read again.
    if (exec.parent !== undefined || exec.name === 'read') return decision
    const source = { toolName: exec.name, callId: exec.callId, label: 'result' }
    const content = await bound(ctx, cap, decision.content ?? result.content, exec, source)
    const { additionalContexts } = decision
    return content ? { kind: 'accept', content, ...(additionalContexts && { additionalContexts }) } : decision
  }

  const boundLog: Events['tools/code-dispatch-log'] = async (dispatch, next) => {
    const content = await next()
    const source = { toolName: dispatch.name, callId: dispatch.subCallId, label: 'dispatch' }
    return (await bound(ctx, cap, content, dispatch.exec, source)) ?? content
  }

  ctx.on('tools/post-execute', boundResult, { prepend: true })
  ctx.on('tools/code-dispatch-log', boundLog, { prepend: true })
  // The same event, under the name that later harnesses give it.
  ctx.on('tools/ptc-dispatch-log' as 'tools/code-dispatch-log', boundLog, { prepend: true })
}

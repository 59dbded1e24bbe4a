/** Bounds tool results as the stock policy does, with a preview that says which lines are missing. */

import type { Context, Events } from '@deepseek-ai/cordis'
import z from '@deepseek-ai/schemastery'
import { warnOfSettings } from '../warnings.ts'
import { bound } from './bound.ts'
import { policySettings, type PolicyConfig } from './config.ts'

export type Config = PolicyConfig

export const name = 'spill-native-policy'
export const inject: string[] = ['tools']

const maybeQuoted = z.union([z.number(), z.string()])
export const Config = z.object({ maxInlineBytes: maybeQuoted, maxInlineTokens: maybeQuoted }) as z<Config>

export function apply(ctx: Context, config: Config = {}): void {
  const { cap, warnings } = policySettings(config)
  warnOfSettings(ctx, warnings)
  if (!cap) return

  const boundResult: Events['tools/post-execute'] = async (exec, result, next) => {
    const decision = await next()
    if (decision.kind !== 'accept' || Object.hasOwn(decision, 'value')) return decision
    // A nested result goes to a program, and a spilled `read` would only send the model to read again.
    if (exec.parent !== undefined || exec.name === 'read') return decision
    const source = { kind: 'tool', toolName: exec.name, callId: exec.callId, label: 'result' }
    const content = await bound(ctx, cap, decision.content ?? result.content, exec, source)
    const { additionalContexts } = decision
    return content ? { kind: 'accept', content, ...(additionalContexts && { additionalContexts }) } : decision
  }

  const boundLog: Events['tools/code-dispatch-log'] = async (dispatch, next) => {
    const content = await next()
    const source = { kind: 'tool', toolName: dispatch.name, callId: dispatch.subCallId, label: 'dispatch' }
    return (await bound(ctx, cap, content, dispatch.exec, source)) ?? content
  }

  ctx.on('tools/post-execute', boundResult, { prepend: true })
  ctx.on('tools/code-dispatch-log', boundLog, { prepend: true })
  // The same event, under the name that later harnesses give it.
  ctx.on('tools/ptc-dispatch-log' as 'tools/code-dispatch-log', boundLog, { prepend: true })
}

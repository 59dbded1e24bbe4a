/** Wires a policy into the tool registry, as the stock policy is wired. */

import type { Context, Events } from '@deepseek-ai/cordis'
import type { SpillSource } from '@deepseek-ai/dsh-spill'
import type { CodeDispatchLog, ToolExecution } from '@deepseek-ai/dsh-tools'
import type { Cap } from './cap.ts'
import type { PreviewSettings } from './config.ts'
import { replace } from './replace.ts'

type Content = CodeDispatchLog['content']

/** `currentCap` is asked for each result. While there is none, the policy does nothing. */
export function listen(ctx: Context, currentCap: () => Cap | undefined, settings: PreviewSettings): void {
  /** Resolves to the replacement, or to nothing if the content is to stay. It never rejects. */
  async function bound(
    content: Content,
    exec: ToolExecution,
    source: SpillSource,
  ): Promise<Content | undefined> {
    try {
      const cap = currentCap()
      if (!cap || !content.every((block) => block.type === 'text')) return undefined
      const texts = content.map((block) => block.text)
      if (cap.holds(texts)) return undefined
      const result = { texts, sessionId: exec.agent?.session.header.id, source }
      return [{ type: 'text', text: await replace(ctx, result, cap, settings) }]
    } catch (error) {
      ctx.logger.warn(
        '%s',
        `dsh-spill-native: the ${source.toolName} ${source.label} stays inline: ${String(error)}`,
      )
      return undefined
    }
  }

  const boundResult: Events['tools/post-execute'] = async (exec, result, next) => {
    const decision = await next()
    if (decision.kind !== 'accept' || Object.hasOwn(decision, 'value')) return decision
    // A nested result goes to a program, and a spilled `read` would only send the model to read again.
    if (exec.parent !== undefined || exec.name === 'read') return decision
    const source = { kind: 'tool', toolName: exec.name, callId: exec.callId, label: 'result' }
    const content = await bound(decision.content ?? result.content, exec, source)
    const { additionalContexts } = decision
    return content ? { kind: 'accept', content, ...(additionalContexts && { additionalContexts }) } : decision
  }

  const boundLog: Events['tools/code-dispatch-log'] = async (dispatch, next) => {
    const content = await next()
    const source = { kind: 'tool', toolName: dispatch.name, callId: dispatch.subCallId, label: 'dispatch' }
    return (await bound(content, dispatch.exec, source)) ?? content
  }

  ctx.on('tools/post-execute', boundResult, { prepend: true })
  ctx.on('tools/code-dispatch-log', boundLog, { prepend: true })
  // The same event, under the name that later harnesses give it.
  ctx.on('tools/ptc-dispatch-log' as 'tools/code-dispatch-log', boundLog, { prepend: true })
}

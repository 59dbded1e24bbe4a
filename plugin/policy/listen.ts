/** Wires a policy into the tool registry, as the stock policy is wired. */

import type { Context, Events } from '@deepseek-ai/cordis'
import type { SpillSource } from '@deepseek-ai/dsh-spill'
import type { PostToolDecision, ToolExecution, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import type { SpillRecord } from '../record.ts'
import type { Cap } from './cap.ts'
import { captionsOf } from './captions.ts'
import type { PreviewSettings } from './config.ts'
import { textsOf, withText, type Content } from './content.ts'
import { describeCall, stderrOffsetOf } from './describe.ts'
import { replace, type Oversized, type Version } from './replace.ts'
import { clipped } from './shell/clip.ts'
import { recoverShellOutput, type Recovery } from './shell/index.ts'
import { leastBytesOf } from './shell/streams.ts'
import { Steps } from './step.ts'

/** `currentCap` is asked for each result. While there is none, the policy does nothing. */
export function listen(ctx: Context, currentCap: () => Cap | undefined, settings: PreviewSettings): void {
  const hasDigest = settings.preview === 'digest'
  const recoveryOf = hasDigest ? recoverShellOutput(ctx, currentCap) : undefined
  const steps = settings.maxStepBytes === 0 ? undefined : new Steps(ctx)
  /** What each running program has called. The log's copy of a result comes with no arguments and no value. */
  const nestedCalls = new WeakMap<ToolExecution['token'], Map<string, SpillRecord>>()

  /**
   * Resolves to the replacement, or to nothing if the content is to stay. It never rejects. `result` is
   * as the tool gave it, before other listeners had their say, and is absent for the log's copy.
   */
  async function bound(
    content: Content,
    exec: ToolExecution,
    source: SpillSource,
    result?: ToolExecutionResult,
  ): Promise<Content | undefined> {
    if (!content.every(({ type }) => type === 'text' || (hasDigest && type === 'image'))) return undefined
    const [texts, recovery] = [textsOf(content), result && recoveryOf?.(exec)]
    try {
      const cap = currentCap()
      if (!cap) return undefined
      const limits = (result && steps?.limitsFor(exec.agent, { cap, settings })) ?? { cap, settings }
      if (!recovery?.streamed && limits.cap.holds(texts)) return undefined
      const record = result ? describeCall(exec, result) : nestedCalls.get(exec.token)?.get(source.callId)
      const oversized = {
        versions: versionsOf(texts, result, recovery),
        sessionId: exec.agent?.session.header.id,
        source,
        record: record && { ...record, capBytes: cap.replacementBytes },
        signal: result && exec.signal,
      }
      const { captions, left } = captionsOf(content, limits)
      return withText(content, await replace(ctx, oversized, left), captions)
    } catch (error) {
      const { toolName, label } = source
      if (!(result && exec.signal.aborted))
        ctx.logger.warn('%s', `dsh-spill-native: the ${toolName} ${label} stays inline: ${String(error)}`)
      return recovery && withText(content, clipped(texts.join(''), recovery.shellBytes))
    }
  }

  async function decide(
    exec: ToolExecution,
    result: ToolExecutionResult,
    decision: PostToolDecision,
  ): Promise<PostToolDecision> {
    // A spilled `read` would only send the model to read again.
    if (decision.kind !== 'accept' || Object.hasOwn(decision, 'value') || exec.name === 'read')
      return decision
    const source = { kind: 'tool', toolName: exec.name, callId: exec.callId, label: 'result' }
    const content = await bound(decision.content ?? result.content, exec, source, result)
    const { additionalContexts } = decision
    return content ? { kind: 'accept', content, ...(additionalContexts && { additionalContexts }) } : decision
  }

  const boundResult: Events['tools/post-execute'] = async (exec, result, next) => {
    const given = await next()
    // A nested result goes to a program.
    if (exec.parent !== undefined) {
      const calls = nestedCalls.get(exec.parent) ?? new Map<string, SpillRecord>()
      nestedCalls.set(exec.parent, calls.set(exec.callId, describeCall(exec, result)))
      return given
    }
    const decision = await decide(exec, result, given)
    const shown = decision.kind === 'block' ? decision.feedback : (decision.content ?? result.content)
    steps?.count(exec.agent, textsOf(shown))
    return decision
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

function versionsOf(
  texts: string[],
  result: ToolExecutionResult | undefined,
  recovery: Recovery | undefined,
): Oversized['versions'] {
  const given = result && textsOf(result.content)
  const isUnchanged = given?.length === texts.length && given.every((text, at) => text === texts[at])
  if (!recovery) return [{ parts: texts, stderrAt: isUnchanged ? stderrOffsetOf(result?.value) : undefined }]

  const { streamed, lack, stderrAt, shellBytes } = recovery
  // A `tools/execute` listener may have changed the result before `given`.
  const isAsRecovered = isUnchanged && leastBytesOf(texts) === recovery.length
  const asGiven: Version = { parts: texts, lack: 'elsewhere' }
  // The shell's files would undo the work of a listener that changed the text.
  if (streamed) return isAsRecovered ? [{ parts: streamed, lack, stderrAt }, asGiven] : [asGiven]
  // Where there is no room for all of the output, there may be for its end.
  const end: Version = { parts: [clipped(texts.join(''), shellBytes)], lack: 'lost' }
  const whole = { parts: texts, lack, stderrAt: isAsRecovered ? stderrAt : undefined }
  return end.parts[0] === texts[0] ? [whole] : [whole, end]
}

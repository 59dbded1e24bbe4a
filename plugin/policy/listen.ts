/** Wires a policy into the tool registry, as the stock policy is wired. */

import type { Context, Events } from '@deepseek-ai/cordis'
import type { SpillSource } from '@deepseek-ai/dsh-spill'
import type { CodeDispatchLog, ToolExecution, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import type { SpillRecord } from '../record.ts'
import type { Cap } from './cap.ts'
import type { PreviewSettings } from './config.ts'
import { describeCall } from './describe.ts'
import { replace, type Oversized, type Version } from './replace.ts'
import { isShellTool, outputFinder } from './shell/index.ts'
import {
  close,
  isLost,
  partsOf,
  textsOf,
  withoutFiles,
  type Part,
  type ShellOutput,
} from './shell/streams.ts'

type Content = CodeDispatchLog['content']

/** `currentCap` is asked for each result. While there is none, the policy does nothing. */
export function listen(ctx: Context, currentCap: () => Cap | undefined, settings: PreviewSettings): void {
  const findOutput = outputFinder(ctx)
  /** What each running program has called. The log's copy of a result comes with no arguments and no value. */
  const nestedCalls = new WeakMap<ToolExecution['token'], Map<string, SpillRecord>>()

  /**
   * Resolves to the replacement, or to nothing if the content is to stay. It never rejects. `result` is
   * as the tool gave it, before other listeners had their say.
   */
  async function bound(
    content: Content,
    exec: ToolExecution,
    source: SpillSource,
    result?: ToolExecutionResult,
  ): Promise<Content | undefined> {
    let output: ShellOutput | undefined
    try {
      const [cap, texts] = [currentCap(), plainTexts(content)]
      if (!cap || !texts) return undefined
      // If a listener has changed the text, as a redactor does, the shell's files would undo its work.
      if (
        settings.preview === 'digest' &&
        isShellTool(exec.name) &&
        result &&
        !result.isError &&
        plainTexts(result.content)?.join('') === texts.join('')
      ) {
        output = await findOutput(exec.name, result.value, texts.join(''))
      }
      if (!output && cap.holds(texts)) return undefined
      const versions: Oversized['versions'] = output ? versionsOf(output) : [{ parts: texts }]
      const inline = output && (await ifWithin(cap, versions[0].parts))
      const record = result ? describeCall(exec, result) : nestedCalls.get(exec.token)?.get(source.callId)
      const oversized = { versions, sessionId: exec.agent?.session.header.id, source, record }
      return [{ type: 'text', text: inline ?? (await replace(ctx, oversized, cap, settings)) }]
    } catch (error) {
      ctx.logger.warn(
        '%s',
        `dsh-spill-native: the ${source.toolName} ${source.label} stays inline: ${String(error)}`,
      )
      return undefined
    } finally {
      if (output) close(output)
    }
  }

  const boundResult: Events['tools/post-execute'] = async (exec, result, next) => {
    const decision = await next()
    if (exec.parent !== undefined) {
      const calls = nestedCalls.get(exec.parent) ?? new Map<string, SpillRecord>()
      nestedCalls.set(exec.parent, calls.set(exec.callId, describeCall(exec, result)))
    }
    if (decision.kind !== 'accept' || Object.hasOwn(decision, 'value')) return decision
    // A nested result goes to a program, and a spilled `read` would only send the model to read again.
    if (exec.parent !== undefined || exec.name === 'read') return decision
    const source = { kind: 'tool', toolName: exec.name, callId: exec.callId, label: 'result' }
    const content = await bound(decision.content ?? result.content, exec, source, result)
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

function plainTexts(content: Content): string[] | undefined {
  return content.every((block) => block.type === 'text') ? content.map((block) => block.text) : undefined
}

/** Where there is no room for all of the output, there may be for its end. */
function versionsOf(output: ShellOutput): Oversized['versions'] {
  const version = (each: ShellOutput): Version => ({
    parts: partsOf(each),
    beginningIsLost: isLost(each.stdout) || isLost(each.stderr),
  })
  return output.stdout.file || output.stderr.file
    ? [version(output), version(withoutFiles(output))]
    : [version(output)]
}

async function ifWithin(cap: Cap, parts: Part[]): Promise<string | undefined> {
  const leastBytes = parts.reduce(
    (sum, part) => sum + (typeof part === 'string' ? part.length : part.bytes),
    0,
  )
  if (!cap.mightHold(leastBytes)) return undefined
  const text = (await textsOf(parts)).join('')
  return cap.holds([text]) ? text : undefined
}

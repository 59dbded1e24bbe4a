/**
 * The shell keeps only the end of each stream in memory. This puts the rest back into the tool's result before
 * any listener gets it, so that a redactor sees all that the model or a spill will get.
 */

import { Context, type Events } from '@deepseek-ai/cordis'
import type { ToolExecution, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import type { Cap } from '../cap.ts'
import { textsOf } from '../content.ts'
import { hasOtherListeners, isOvertaken } from './audience.ts'
import { clippedDecision } from './clip.ts'
import { foregroundOutput, isForeground } from './foreground.ts'
import { Jobs } from './job.ts'
import { close, joined, leastBytesOf, textOf, type Lack, type Part, type ShellOutput } from './streams.ts'

/** More than this holds up the event loop noticeably as one string. */
const MAX_STRING_BYTES = 2 << 20

export interface Recovery {
  /** The size of the result as the shell gave it. */
  shellBytes: number
  lack: Lack | undefined
  /** The length of the text that we gave to the listeners. */
  length?: number
  /** Where `[stderr]` starts in the whole, in bytes. Infinity if there is none. */
  stderrAt?: number
  /** The whole, if it was left in the shell's files. The result then holds only its end. */
  streamed?: Part[]
}

type RunTool = () => Promise<ToolExecutionResult>

export function isShellTool(name: string): boolean {
  return name === 'bash' || name === 'pwsh' || name === 'job_output'
}

/** Returns a function that tells what was recovered for a call. */
export function recoverShellOutput(
  ctx: Context,
  currentCap: () => Cap | undefined,
): (exec: ToolExecution) => Recovery | undefined {
  const jobs = new Jobs(ctx)
  const recoveries = new WeakMap<ToolExecution['token'], Recovery>()
  let stopGuarding: (() => unknown) | undefined

  /** Whatever the other listeners made of the whole, and even if it was not saved, it must not flood the model. */
  const guard: Events['tools/post-execute'] = async (exec, result, next) => {
    const recovery = recoveries.get(exec.token)
    if (!recovery) return next()
    const decision = await next().finally(() => close(recovery.streamed ?? []))
    const isSmall = (texts: string[]): boolean =>
      leastBytesOf(texts) <= recovery.shellBytes || currentCap()?.holds(texts) === true
    return recovery.streamed
      ? decision
      : clippedDecision(decision, result.content, recovery.shellBytes, isSmall)
  }

  async function recover(
    exec: ToolExecution,
    result: ToolExecutionResult,
    wasWatched: boolean,
  ): Promise<ToolExecutionResult> {
    // Even a program's read moves a job's offsets on.
    const output = isForeground(result.value)
      ? await foregroundOutput(result.value)
      : exec.agent && (await jobs.outputOf(exec.agent, Object(result.value)))
    if (!output) return result
    const { stdout, stderr, replaces } = output
    const [files, cap, text] = [[...stdout.parts, ...stderr.parts], currentCap(), shownIn(result)]
    let streamed: Part[] | undefined
    try {
      if (!cap || exec.parent !== undefined || exec.signal.aborted) return result
      const [bytes, stderrAt] = [leastBytesOf(files), await stderrOffset(output)]
      const recovery = { shellBytes: Buffer.byteLength(text), lack: stdout.lack ?? stderr.lack, stderrAt }
      const isLarge = bytes > MAX_STRING_BYTES && !cap.mightHold(bytes)
      if (isLarge && text.startsWith(replaces) && !wasWatched && !hasOtherListeners(ctx)) {
        streamed = joined(stdout.parts, stderr.parts, text.slice(replaces.length).replace(/^\n/, ''))
        recoveries.set(exec.token, { ...recovery, length: text.length, streamed })
        return result
      }
      const [out, errors] = await Promise.all([textOf(stdout.parts), textOf(stderr.parts)])
      if (exec.signal.aborted) return result
      const whole = withValue(ctx, exec, result, output.valueWith(out, errors))
      recoveries.set(exec.token, { ...recovery, length: leastBytesOf(textsOf(whole.content)) })
      return whole
    } finally {
      if (!streamed) close(files)
    }
  }

  function recovering(exec: ToolExecution, runTool: RunTool): RunTool {
    // Asked now, since a listener that is for one call has gone by the end of it.
    const wasWatched = hasOtherListeners(ctx)
    return async () => {
      const result = await runTool()
      if (result.isError) return result
      return recover(exec, result, wasWatched).catch((error: unknown) => {
        warn(exec, String(error))
        recoveries.set(exec.token, { shellBytes: Buffer.byteLength(shownIn(result)), lack: 'elsewhere' })
        return result
      })
    }
  }

  function warn({ name }: ToolExecution, reason: string): void {
    ctx.logger.warn('%s', `dsh-spill-native: the output of ${name} was not recovered: ${reason}`)
  }

  /** The last of `args` runs the tool. By wrapping that, we are inside every listener, whenever it was added. */
  function beforeExecute(exec: ToolExecution, args: unknown[]): void {
    if (!isOvertaken(ctx)) return void args.push(recovering(exec, args.pop() as RunTool))
    warn(exec, 'another plugin is ahead of ours on internal/dispatch')
    if (exec.agent) jobs.forget(exec.agent)
  }

  function beforePostExecute(exec: ToolExecution): void {
    const recovery = recoveries.get(exec.token)
    if (!recovery) return
    // A listener that has come since we chose to stream would not see all that is saved.
    if (recovery.streamed && hasOtherListeners(ctx)) {
      close(recovery.streamed)
      recoveries.set(exec.token, { shellBytes: recovery.shellBytes, lack: 'elsewhere' })
    }
    stopGuarding?.()
    // Prepended anew, so that it is the outermost.
    stopGuarding = ctx.on('tools/post-execute', guard, { prepend: true })
  }

  // cordis sends this just before it copies an event's listeners. It does so for every scope, not only for ours.
  const onDispatch: Events['internal/dispatch'] = (_mode, event, args, target) => {
    if (event !== 'tools/execute' && event !== 'tools/post-execute') return
    const exec: ToolExecution = args[0]
    if (!isShellTool(exec.name) || target?.[Context.filter]?.(ctx) === false) return
    if (event === 'tools/execute') beforeExecute(exec, args)
    else beforePostExecute(exec)
  }
  ctx.on('internal/dispatch', onDispatch, { prepend: true })
  return (exec) => recoveries.get(exec.token)
}

function shownIn(result: ToolExecutionResult): string {
  return textsOf(result.content).join('')
}

/** The registry renders a new value only after the last listener, and a listener may decide from the content. */
function withValue(
  ctx: Context,
  exec: ToolExecution,
  result: ToolExecutionResult,
  value: unknown,
): ToolExecutionResult {
  const tool = ctx.tools.get(exec.name, exec.agent)
  if (!tool) throw new Error('the tool is no longer registered')
  return {
    ...result,
    value,
    content: tool.output.render(exec.arguments, value as never),
  } as ToolExecutionResult
}

async function stderrOffset({ stdout, stderr }: ShellOutput): Promise<number> {
  if (leastBytesOf(stderr.parts) === 0) return Infinity
  const before = joined(stdout.parts, [], '.').slice(0, -1)
  const sizes = before.map(async (part) =>
    typeof part === 'string' ? Buffer.byteLength(part) : part.textBytes(),
  )
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0)
}

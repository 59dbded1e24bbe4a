/**
 * The shell keeps only the end of each stream in memory. This puts the rest back into the tool's value before
 * any `tools/post-execute` listener runs, so that a redactor sees all that the model or a spill will get.
 */

import type { Context, Events } from '@deepseek-ai/cordis'
import type { ToolExecution, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import type { Cap } from '../cap.ts'
import { textsOf } from '../content.ts'
import { inForce } from '../rows.ts'
import { hasOtherListeners } from './audience.ts'
import { clippedDecision } from './clip.ts'
import { foregroundOutput, isForeground } from './foreground.ts'
import { Jobs, type Memory, type Read } from './job.ts'
import { close, joined, leastBytesOf, textOf, type Lack, type Part, type ShellOutput } from './streams.ts'

const DEFAULT_WINDOW_BYTES = 64_000
/** More than this holds up the event loop noticeably as one string. */
const MAX_STRING_BYTES = 2 << 20

export interface Recovery {
  /** The size of the result as the shell gave it. */
  shellBytes: number
  lack: Lack | undefined
  /** Where `[stderr]` starts in the whole, in bytes. Infinity if there is none. */
  stderrAt?: number
  /** The whole, if it was left in the shell's files. The result then holds only its end. */
  streamed?: Part[]
}

export function isShellTool(name: string): boolean {
  return name === 'bash' || name === 'pwsh' || name === 'job_output'
}

/** Returns a function that tells what was recovered for a call. */
export function recoverShellOutput(
  ctx: Context,
  currentCap: () => Cap | undefined,
): (exec: ToolExecution) => Recovery | undefined {
  const jobs = new Jobs()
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

  async function recover(exec: ToolExecution, result: ToolExecutionResult): Promise<ToolExecutionResult> {
    // Even a program's read moves a job's cursor on.
    const output = await outputOf(ctx, jobs, exec, result.value)
    if (!output) return result
    const { stdout, stderr, replaces } = output
    const [files, cap, text] = [
      [...stdout.parts, ...stderr.parts],
      currentCap(),
      textsOf(result.content).join(''),
    ]
    let streamed: Part[] | undefined
    try {
      if (!cap || exec.parent !== undefined || exec.signal.aborted) return result
      const bytes = leastBytesOf(files)
      const recovery = { shellBytes: Buffer.byteLength(text), lack: stdout.lack ?? stderr.lack }
      stopGuarding?.()
      // Prepended anew, so that it is the outermost.
      stopGuarding = ctx.on('tools/post-execute', guard, { prepend: true })
      const stderrAt = await stderrOffset(output)
      if (
        bytes > MAX_STRING_BYTES &&
        !cap.mightHold(bytes) &&
        text.startsWith(replaces) &&
        !hasOtherListeners(ctx)
      ) {
        streamed = joined(stdout.parts, stderr.parts, text.slice(replaces.length).replace(/^\n/, ''))
        recoveries.set(exec.token, { ...recovery, stderrAt, streamed })
        return result
      }
      const [out, errors] = await Promise.all([textOf(stdout.parts), textOf(stderr.parts)])
      if (exec.signal.aborted) return result
      recoveries.set(exec.token, { ...recovery, stderrAt })
      // The registry has the tool render a new value.
      return { ...result, value: output.valueWith(out, errors) } as ToolExecutionResult
    } finally {
      if (!streamed) close(files)
    }
  }

  ctx.on('tools/execute', async (exec, next) => {
    const result = await next()
    if (!isShellTool(exec.name) || result.isError) return result
    return recover(exec, result).catch((error: unknown) => {
      ctx.logger.warn(
        '%s',
        `dsh-spill-native: the output of ${exec.name} was not recovered: ${String(error)}`,
      )
      const shellBytes = Buffer.byteLength(textsOf(result.content).join(''))
      recoveries.set(exec.token, { shellBytes, lack: 'elsewhere' })
      return result
    })
  })
  return (exec) => recoveries.get(exec.token)
}

async function outputOf(
  ctx: Context,
  jobs: Jobs,
  exec: ToolExecution,
  value: unknown,
): Promise<ShellOutput | undefined> {
  if (isForeground(value)) {
    for (const { spillPath } of [value.stdout, value.stderr]) if (spillPath) jobs.exclude(spillPath)
    return foregroundOutput(value)
  }
  const read = readOf(exec, Object(value))
  return read && jobs.outputOf(read, memoryOf(ctx))
}

/** The value of `job_output`, or of a command that ran for so long that it became a job. */
function readOf(exec: ToolExecution, value: Record<string, unknown>): Read | undefined {
  const { id = value.jobId, status = 'running' } = Object(value.job)
  const key = value.kind === 'promoted' ? 'output' : 'text'
  const text = value[key]
  if (typeof text !== 'string') return undefined
  return {
    job: `${exec.agent?.session.header.id} ${id}`,
    text,
    isLast: status !== 'running' && status !== 'stopping',
    valueWith: (whole) => ({ ...value, [key]: whole }),
  }
}

/** The harness that made this setting an object also began to read jobs from a ring. */
function memoryOf(ctx: Context): Memory {
  const shell: { config?: { maxOutputBytes?: unknown } } | undefined = ctx.get('shell')
  const setting = shell?.config?.maxOutputBytes ?? DEFAULT_WINDOW_BYTES
  return { windowBytes: Number(inForce(setting)), isRing: typeof setting === 'object' }
}

async function stderrOffset({ stdout, stderr }: ShellOutput): Promise<number> {
  if (leastBytesOf(stderr.parts) === 0) return Infinity
  const before = joined(stdout.parts, [], '.').slice(0, -1)
  const sizes = before.map(async (part) =>
    typeof part === 'string' ? Buffer.byteLength(part) : part.textBytes(),
  )
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0)
}

/** Says, for its record, what a tool call was and how it ended. */

import type { ToolExecution, ToolExecutionResult } from '@deepseek-ai/dsh-tools'
import { ifString, type SpillRecord } from '../record.ts'
import { isShellTool } from './shell/index.ts'

const MAIN_ARGUMENTS = ['command', 'pattern', 'query', 'url', 'file_path', 'path', 'code']
const MAX_COMMAND_CHARS = 2000

/** The values of `bash` and `pwsh`, and of `job_output`. */
interface ShellValue {
  exitCode?: unknown
  signal?: unknown
  timedOut?: unknown
  job?: { label?: unknown; status?: unknown; detail?: unknown }
}

export function describeCall(exec: ToolExecution, result: ToolExecutionResult): SpillRecord {
  const shell: ShellValue = isShellTool(exec.name) ? Object(result.value) : {}
  const exitCode = exitCodeOf(shell)
  const wasStopped =
    shell.signal || shell.timedOut || ['killed', 'failed'].includes(String(shell.job?.status))
  const command = ifString(shell.job?.label) ?? mainArgument(Object(exec.arguments))
  const header = exec.agent?.session.header
  return {
    tool: exec.name,
    command: command && shortened(command),
    exitCode,
    failed: result.isError || Boolean(exitCode || wasStopped),
    project: header?.cwd,
    sessionId: header?.id,
    parentSessionId: header?.origin === 'subagent' ? header.parentSession : undefined,
  }
}

function exitCodeOf({ exitCode, job }: ShellValue): number | undefined {
  const ofJob = /^exit code: (-?\d+)$/.exec(String(job?.detail))?.[1]
  return typeof exitCode === 'number' ? exitCode : ofJob === undefined ? undefined : Number(ofJob)
}

function mainArgument(args: Record<string, unknown>): string | undefined {
  return [...MAIN_ARGUMENTS.map((name) => args[name]), ...Object.values(args)].find(
    (value) => typeof value === 'string',
  )
}

function shortened(command: string): string {
  return command.length > MAX_COMMAND_CHARS
    ? `${command.slice(0, MAX_COMMAND_CHARS).toWellFormed()}…`
    : command
}

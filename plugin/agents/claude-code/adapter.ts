/** The `PostToolUse` hook for Claude Code, which sees the commands that succeed. */

import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { digestOf } from '../digest.ts'
import { otherHooks } from './settings.ts'

/** What Claude Code gives a hook. */
export interface Call {
  session_id: string
  transcript_path: string
  tool_input: { command: string; run_in_background?: boolean }
}

interface Response {
  /** As much of the start as Claude Code would show of a result. */
  stdout: string
  persistedOutputPath?: string
  persistedOutputSize?: number
  isImage?: boolean
  backgroundTaskId?: string
  /** Set if the exit code is not 0 and yet means no failure, as for `diff`. */
  returnCodeInterpretation?: string
}

/** Claude Code shows the first 2,000 characters, and a notice. */
const SHOWN_BYTES = 2200

export default async function hook(input: string): Promise<void> {
  const call: Call & { tool_response: Response } = JSON.parse(input)
  // With either of these in the response, Claude Code would cut the digest too.
  const { persistedOutputPath: file, persistedOutputSize: size = 0, ...response } = call.tool_response
  const project = process.env.CLAUDE_PROJECT_DIR!
  if (!file || response.isImage || response.backgroundTaskId || otherHooks(project).length > 0) return
  const stdout = await digestOf({
    tool: 'claude-code',
    sessionId: call.session_id,
    project,
    file,
    readableDir: dirname(file),
    command: call.tool_input.command,
    exitCode: response.returnCodeInterpretation ? undefined : 0,
    marker:
      statSync(file).size < size
        ? `Claude Code's file lacks the end of the output, which had ${size} bytes`
        : undefined,
    capBytes: SHOWN_BYTES,
    maxBytes: response.stdout.length,
  })
  if (!stdout) return
  const hookSpecificOutput = { hookEventName: 'PostToolUse', updatedToolOutput: { ...response, stdout } }
  process.stdout.write(JSON.stringify({ hookSpecificOutput }))
}

/** Where a spill came from. Our policy keeps this beside it, and the command line reads it. */

const VERSION = 1

export interface SpillRecord {
  tool: string
  /** The command, or the tool's main argument. */
  command?: string
  exitCode?: number
  /** It exited with another code than 0, was killed, timed out, or gave an error. */
  failed: boolean
  project?: string
  sessionId?: string
  /** Only for a subagent. */
  parentSessionId?: string
}

export function encodeRecord(record: SpillRecord): string {
  return `${JSON.stringify({ version: VERSION, ...record })}\n`
}

/** Nothing for a record that is damaged, or of a version that we do not know. */
export function decodeRecord(stored: string | undefined): SpillRecord | undefined {
  const { version, tool, command, exitCode, failed, project, sessionId, parentSessionId } = parsed(stored)
  if (version !== VERSION || typeof tool !== 'string') return undefined
  return {
    tool,
    command: ifString(command),
    exitCode: typeof exitCode === 'number' ? exitCode : undefined,
    failed: failed === true,
    project: ifString(project),
    sessionId: ifString(sessionId),
    parentSessionId: ifString(parentSessionId),
  }
}

export function ifString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

function parsed(json = '{}'): Record<string, unknown> {
  try {
    return Object(JSON.parse(json))
  } catch {
    return {}
  }
}

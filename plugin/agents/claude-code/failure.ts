/** What prefix.sh runs after a long failure. It writes the digest over the file that Claude Code is about to read. */

import fs from 'node:fs'
import { basename, join } from 'node:path'
import { readText } from '../config.ts'
import { digestOf } from '../digest.ts'
import type { Call } from './adapter.ts'
import { hasOtherHolder } from './holders.ts'
import { otherHooks, settingsOf } from './settings.ts'

/** Claude Code shows a failure whole up to about 11,000 characters, and 10,000 of a longer one. */
const WHOLE_CHARS = 11_012
const SHOWN_CHARS = 10_000
/** Of any output it reads only so much of the start, unless a setting says otherwise. */
const DEFAULT_READ_CHARS = 30_000

/** After one of these commands, Claude Code takes an exit code of 1 for a success. */
const MAY_SUCCEED_WITH_1 =
  /(?:^|[;&|(\n]) *(?:\w+=\S* +)*(?:git (?:\S+ +)*?)?(?:[ef]?grep|rg|diff|find|test|\[)(?:\s|$)/

const [prefixPid = '', status = '', line = '', project = '', backgroundNotes = ''] = process.argv.slice(2)
const call: Call = JSON.parse(fs.readFileSync(0, 'utf8'))
const { command, run_in_background: isBackground } = call.tool_input
const file = fs.readlinkSync(`/proc/${prefixPid}/fd/1`)
const readChars =
  settingsOf(project).bashOutputMaxChars ?? (Number(process.env.BASH_MAX_OUTPUT_LENGTH) || DEFAULT_READ_CHARS)

if (!isBackground && lineRunsCommand() && wouldBeCut() && isFinished() && otherHooks(project).length === 0) {
  const shownChars = Math.min(SHOWN_CHARS, readChars)
  const text = await digestOf({
    tool: 'claude-code',
    sessionId: call.session_id,
    project,
    file,
    readableDir: join(call.transcript_path.replace(/\.jsonl$/, ''), 'tool-results'),
    command,
    exitCode: Number(status),
    capBytes: shownChars,
    maxBytes: shownChars - `Exit code ${status}\n`.length,
  })
  if (text && isFinished()) {
    // The file is cut last, so that a full disk cannot leave it empty.
    fs.writeFileSync(file, text, { flag: 'r+' })
    fs.truncateSync(file, Buffer.byteLength(text))
  }
}

/** Calls that run side by side can take each other's notes. */
function lineRunsCommand(): boolean {
  const bare = (shell: string): string => shell.replace(/< \/dev\/null|['"\\\s]/g, '')
  return bare(line).includes(bare(`eval ${command} && pwd -P`))
}

function wouldBeCut(): boolean {
  const maySucceed = status === '1' && MAY_SUCCEED_WITH_1.test(command)
  const wholeChars = maySucceed ? readChars : Math.min(WHOLE_CHARS, readChars)
  // No character takes more than three bytes for each of its UTF-16 code units.
  return fs.statSync(file).size > 3 * wholeChars || readText(file).trim().length > wholeChars
}

/** False if the command has been moved to the background, as on a timeout, or has left a child that may write. */
function isFinished(): boolean {
  const backgroundIds = readText(backgroundNotes).split('\n')
  return (
    !backgroundIds.includes(basename(file, '.output')) &&
    !hasOtherHolder(file, [prefixPid, process.env.CLAUDE_PID])
  )
}

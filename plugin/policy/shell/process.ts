/** Follows a job before 0.1.7. The shell reads the process's streams, and we make the same reads after it. */

import type { Context } from '@deepseek-ai/cordis'
import { streamOf } from './collected.ts'
import { droppedNotice, unfollowed, type Follower } from './follower.ts'
import { joined, type StreamName } from './streams.ts'

/** A read consumes nothing. */
interface Reader {
  readFrom(offset: number): { text: string; nextOffset: number; lossy: boolean; spillPath?: string }
}

interface Subprocesses {
  live?: Iterable<{ collected?: Partial<Record<StreamName, Reader>> }>
}

/** Call it as the job starts, when its process is the newest. No read would match if it were another's. */
export function followProcess(ctx: Context): Follower {
  const { live = [] }: Subprocesses = ctx.get('subprocess') ?? {}
  const { stdout, stderr } = [...live].at(-1)?.collected ?? {}
  if (!stdout || !stderr) return unfollowed
  const [readStdout, readStderr] = [cursorOver('stdout', stdout), cursorOver('stderr', stderr)]

  return async (text) => {
    const [out, errors] = [readStdout(), readStderr()]
    const notice = out.lossy || errors.lossy ? droppedNotice([out.spillPath, errors.spillPath]) : ''
    const replaces = joined([out.text], [errors.text], notice).join('')
    if (!text.startsWith(replaces)) return unfollowed(text)
    if (!notice) return unfollowed(text.slice(replaces.length))
    return { replaces, stdout: await out.whole(), stderr: await errors.whole() }
  }
}

function cursorOver(name: StreamName, reader: Reader) {
  let offset = 0
  return () => {
    const [start, read] = [offset, reader.readFrom(offset)]
    offset = read.nextOffset
    return {
      ...read,
      whole: () => streamOf(name, { ...read, truncated: read.lossy }, start, read.nextOffset),
    }
  }
}

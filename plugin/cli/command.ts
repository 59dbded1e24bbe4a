/** Runs a command, and gives what it prints as one stream. */

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { Readable } from 'node:stream'

const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
/** Once an interrupted command has ended, whatever else holds its pipes open is given so long. */
const GRACE_MS = 200

export interface Printed {
  to: 'stdout' | 'stderr'
  bytes: Buffer
}

export interface Running {
  /** In the order in which it came. No character is split between two chunks. */
  output: AsyncIterable<Printed>
  /** As a shell gives it: 128 plus the number of the signal, if one killed it. */
  exitCode: Promise<number>
}

/** Rejects if it cannot be started. */
export async function start([file = '', ...args]: string[]): Promise<Running> {
  const child = spawn(file, args, { stdio: ['inherit', 'pipe', 'pipe'] })
  await once(child, 'spawn')
  const pipes = [child.stdout, child.stderr]
  const output = new Readable({ objectMode: true, read: () => pipes.forEach((pipe) => pipe.resume()) })
  for (const to of ['stdout', 'stderr'] as const) {
    let open: Buffer = Buffer.alloc(0)
    child[to].on('data', (chunk: Buffer) => {
      const bytes = open.length > 0 ? Buffer.concat([open, chunk]) : chunk
      open = bytes.subarray(wholeCharacters(bytes))
      if (!output.push({ to, bytes: bytes.subarray(0, bytes.length - open.length) }))
        pipes.forEach((pipe) => pipe.pause())
    })
    child[to].on('close', () => output.push({ to, bytes: open }))
  }
  child.on('close', () => setImmediate(() => output.push(null)))

  const exitCode = new Promise<number>((resolve) =>
    child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal!])),
  )
  const stopReading = (): void => {
    if (pipes.some((pipe) => pipe.isPaused() && !pipe.destroyed)) setTimeout(stopReading, GRACE_MS).unref()
    else pipes.forEach((pipe) => pipe.destroy())
  }
  for (const signal of FORWARDED) {
    process.on(signal, () => {
      child.kill(signal)
      void exitCode.then(() => setTimeout(stopReading, GRACE_MS).unref())
    })
  }
  return { output, exitCode }
}

/** The length without a last character that has begun and not ended. */
function wholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const ones = Math.clz32(~(bytes[bytes.length - back]! << 24))
    if (ones !== 1) return ones > back && ones <= 4 ? bytes.length - back : bytes.length
  }
  return bytes.length
}

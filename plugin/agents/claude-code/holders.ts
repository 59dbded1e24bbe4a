/** Asks Linux's /proc who has a file open. */

import { readdirSync, readFileSync, readlinkSync } from 'node:fs'

/** Whether a process that is not among `known` has the file at the real path `file` open, or may have. */
export function hasOtherHolder(file: string, known: (string | undefined)[]): boolean {
  const others = readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && !known.includes(pid))
  return others.some((pid) => {
    const targets = attempt(() => readdirSync(`/proc/${pid}/fd`))?.map((fd) =>
      attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    )
    // Another user's descriptors are hidden. Such a process in our session came from the command, as by sudo.
    return targets ? targets.includes(file) : sessionOf(pid) === sessionOf('self')
  })
}

function sessionOf(pid: string): string | undefined {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'))
  return stat?.slice(stat.lastIndexOf(')')).split(' ')[4]
}

/** A process can end, or close a file, at any time. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

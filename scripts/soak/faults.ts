import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { isErrno } from 'dsh-spill-native'

export function kill(child: ChildProcess): Promise<unknown> {
  child.kill('SIGKILL')
  return once(child, 'close')
}

/** False if another process got there first. */
export function unlessGone(action: () => void): boolean {
  try {
    action()
    return true
  } catch (error) {
    if (isErrno(error, 'ENOENT') || isErrno(error, 'ENOTEMPTY')) return false
    throw error
  }
}

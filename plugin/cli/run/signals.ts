/** The signals that `run` takes in its command's place. */

const NAMES: NodeJS.Signals[] =
  process.platform === 'win32'
    ? ['SIGINT', 'SIGBREAK']
    : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2']

const { signals: NUMBERS } = process.getBuiltinModule('node:os').constants

/** Returns a function that lets the signals end this process again. */
export function catchSignals(take: (signal: number) => void): () => void {
  const listener = (name: NodeJS.Signals): void => take(NUMBERS[name])
  for (const name of NAMES) process.on(name, listener)
  return () => NAMES.forEach((name) => process.off(name, listener))
}

/** A shell stops its script at Ctrl-C only if the command died of it, and not if it exited with 130. */
export function dieOnExit(signal: number): void {
  // That one would dump Node's core.
  if (signal !== NUMBERS.SIGQUIT) process.once('exit', () => process.kill(process.pid, signal))
}

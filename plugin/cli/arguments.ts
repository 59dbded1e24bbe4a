import { parseArgs } from 'node:util'
import { messageOf } from './output.ts'

export const HELP = `Usage: dsh-spill-native <command> [options]

Commands:
  list      Show each session with its project, or the spills of one with their commands
  show      Print a spill: --last, or its locator or id
  prune     Remove spills; needs --older-than, --max-size, --session or --project
  preview   Print the digest of FILE, or of stdin
  doctor    Check the binary, the roots and each harness profile

Options:
  --root DIR          Where to look; can be repeated
                      (default: spill in the harness home, and the default temp roots)
  --session ID        list, show, prune: only this session, by its id, name, path or a locator
  --project DIR       list, show, prune: only sessions that ran in this directory
  --failed            list, show: only spills of calls that failed
  --last              show: the newest spill
  --digest            show: its digest instead
  --older-than AGE    prune: what is older than this, such as 7d or "12 hours"
  --max-size SIZE     prune: the oldest, until no more is left than this, such as 2GB or "2 GiB"
  --dry-run           prune: say what would be freed, and remove nothing
  --max-bytes SIZE    preview, show --digest: the most to print (default: 16000)
  --json              list, prune, doctor: print JSON
  -h, --help          Print this help
  -V, --version       Print the version

Exit codes: 0 done, 1 something failed or needs mending, 2 wrong usage`

const OPTIONS = {
  root: { type: 'string', multiple: true },
  session: { type: 'string' },
  project: { type: 'string' },
  failed: { type: 'boolean' },
  last: { type: 'boolean' },
  digest: { type: 'boolean' },
  'older-than': { type: 'string' },
  'max-size': { type: 'string' },
  'dry-run': { type: 'boolean' },
  'max-bytes': { type: 'string' },
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'V' },
} as const

const ACCEPTED: Record<Command, (keyof Options)[]> = {
  list: ['root', 'json', 'session', 'project', 'failed'],
  show: ['root', 'session', 'project', 'failed', 'last', 'digest', 'max-bytes'],
  prune: ['root', 'json', 'session', 'project', 'older-than', 'max-size', 'dry-run'],
  preview: ['max-bytes'],
  doctor: ['root', 'json'],
}

type Command = 'list' | 'show' | 'prune' | 'preview' | 'doctor'
export type Options = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values']

export class UsageError extends Error {}

export function parseCommandLine(args: string[]): {
  command: Command | 'help' | 'version'
  options: Options
  operand?: string
} {
  const { values: options, positionals, tokens } = parse(args)
  const [command, ...operands] = positionals
  if (options.help || command === 'help') return { command: 'help', options }
  if (options.version) return { command: 'version', options }
  if (command === undefined) throw new UsageError('give a command: list, show, prune, preview or doctor')
  if (!isCommand(command)) throw new UsageError(`unknown command "${command}"`)
  const operand = command === 'preview' || command === 'show' ? operands.shift() : undefined
  const [extra] = operands
  if (extra !== undefined) throw new UsageError(`unexpected "${extra}"; quote a value that has a space in it`)

  const seen = new Set<string>()
  for (const { name, value } of tokens.filter((token) => token.kind === 'option')) {
    if (!ACCEPTED[command].includes(name)) throw new UsageError(`${command} does not take --${name}`)
    // An unset shell variable must not widen what gets removed, nor a second value replace the first.
    if (value === '') throw new UsageError(`--${name} is empty`)
    if (value !== undefined && name !== 'root' && seen.has(name))
      throw new UsageError(`--${name} is given twice`)
    seen.add(name)
  }
  return { command, options, operand }
}

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true, tokens: true })
  } catch (error) {
    throw new UsageError(messageOf(error).replaceAll('\n', ' '))
  }
}

function isCommand(word: string): word is Command {
  return Object.hasOwn(ACCEPTED, word)
}

/** Asks the harness what a profile comes to. */

import { parse } from 'yaml'
import { messageOf } from '../output.ts'
import { runProgram } from '../setup/program.ts'

/** A `!!js` value. */
export class Expression {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export interface Row {
  id: string
  name: string
  disabled: boolean
  config: Record<string, unknown>
  /** All the keys of the row itself, such as `id` and `config`. */
  keys: string[]
  /** The bundle or file that inserted it, then each that patched it. */
  layers: string[]
}

export interface Dump {
  rows: Row[]
  /** Patches that the harness skipped. */
  skipped: { file: string; reason: string }[]
}

/** Rejects, in the harness's own words, where the profile would not boot. */
export async function dump(
  dsh: string,
  profile: string,
  flag: '--dump-config' | '--dump-default-config',
): Promise<Dump> {
  const running = runProgram(dsh, ['--profile', profile, flag], { DSH_TELEMETRY_DISABLED: '1' })
  const { stdout, stderr } = await running.catch((error: unknown) => {
    const message = messageOf(error)
    throw new Error(
      /^\w*Error(?: \[\w+\])?: (?:dsh: )?(.*)/m.exec(message)?.[1] ?? message.trim().replaceAll('\n', ' '),
    )
  })
  const skipped = [...stderr.matchAll(/^dsh: \[(.+)\] patch: (.+)$/gm)]
  return {
    rows: stdout.split(/^(?=# == )/m).flatMap(rowsOfSection),
    skipped: skipped.map(([, file = '', reason = '']) => ({ file, reason })),
  }
}

/** A section starts `# == origin, patched by first, second`. */
function rowsOfSection(section: string): Row[] {
  const layers = /^# == (.*)/.exec(section)?.[1]?.split(/, (?:patched by |(?=[/@\\]|\w:\\))/) ?? []
  const js = { tag: 'tag:yaml.org,2002:js', resolve: (source: string) => new Expression(source) }
  const rows: Partial<Row>[] = parse(section, { customTags: [js], logLevel: 'error' }) ?? []
  return rows.map((row) => ({
    id: String(row.id),
    name: row.name ?? '',
    disabled: Boolean(row.disabled) && typeof row.disabled !== 'object',
    config: row.config ?? {},
    keys: Object.keys(row),
    layers,
  }))
}

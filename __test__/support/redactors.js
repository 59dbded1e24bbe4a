/**
 * Checks a table of redactors in a real agent. A row is one redactor, which hides only the secrets that bear its tag.
 * So many rows share one session, and none can hide a secret in another's place.
 */

import fs from 'node:fs'
import { join } from 'node:path'
import { noticeOf } from '../../support/registry.ts'
import { AgentUser, steps } from './agents.js'

const PLACES = ['start', 'middle', 'end']
const NOTICE = /\(Omitted \d+ bytes\. Full formatted result stored at/
/** Claude Code may show only the start of a digest. */
const isDigest = (shown) => NOTICE.test(shown) || shown.includes('[... the saved text is in ')

/** It knows a secret only by what stands beside it. This runs in the agent, so it cannot use its closure. */
function hide(value, tag) {
  if (Array.isArray(value)) return value.map((item) => hide(item, tag))
  if (value?.constructor?.name === 'Object')
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, hide(member, tag)]))
  if (typeof value !== 'string') return value
  return value
    .replace(new RegExp(`(token=|Bearer |"password": ?")${tag}\\w+`, 'g'), `$1hidden-by-${tag.at(-1)}`)
    .replace(
      new RegExp(`-----BEGIN KEY ${tag.at(-1)}-----[^]*?-----END KEY ${tag.at(-1)}-----`, 'g'),
      'a key',
    )
}

/** Source that defines `redact(value)` for a row. */
const redacting = (tag) => `${hide}\nconst redact = (value) => hide(value, '${tag}')\n`

/** Source that defines `scrub(file)` too, where there is Node. */
export const SCRUB = `const fs = process.getBuiltinModule('node:fs')
const scrub = (file) => file && fs.writeFileSync(file, redact(fs.readFileSync(file, 'utf8')))\n`

/** Each has the secrets of `tags` at its start, in its middle and at its end, with what draws a digest to them. */
const TEXTS = {
  log(tags, half) {
    const secrets = (place) =>
      tags.map(
        (tag) => `error: refused token=${tag}token${place}
error: refused Authorization: Bearer ${tag}bearer${place}
-----BEGIN KEY ${tag.at(-1)}-----
${`MIIE${tag}key${place}\n`.repeat(3)}-----END KEY ${tag.at(-1)}-----
`,
      )
    return PLACES.map((place) => secrets(place).join('')).join(steps(1000, half))
  },
  json(tags, half) {
    const plain = Array.from({ length: half / 2 }, (_, n) => ({
      name: `db-${n}`,
      status: 'ok',
      password: null,
      port: 5000 + n,
    }))
    const secret = (place) =>
      tags.map((tag) => ({
        name: `db-${place}`,
        status: 'failed',
        password: `${tag}password${place}`,
        port: 1,
      }))
    const records = [...secret('start'), ...plain, ...secret('middle'), ...plain, ...secret('end')]
    return JSON.stringify(records, null, 1)
  },
}

const ROUTES = {
  shell: ({ shell }, text) => shell(`./build ${text}-long`),
  failure: ({ shell }, text) => shell(`./build ${text}-long 3`),
  mcp: ({ mcp }, text) => mcp(`${text}-medium`),
  'long mcp': ({ mcp }, text) => mcp(`${text}-long`),
  fetch: ({ fetch }, text) => fetch(`${text}-medium`),
  script: ({ call }, text) =>
    call('codemode', {
      code: `text((await tools.mcp__shop__dump({ path: '${text}-medium' })).content[0].text)`,
    }),
}

/** The file of the whole that a result names, whether in our words or the agent's. */
function namedFile(shown) {
  if (NOTICE.test(shown)) return noticeOf(shown.slice(0, shown.lastIndexOf('.)') + 2)).locator
  return /(?:saved to:?|Full output:) (\/.+?(?:\.txt|\.log|tool_\w+))/.exec(shown)?.[1]
}

/**
 * Makes each call without us and then with us. A row has a `name`, and `load(user, source)`, which installs the redactor,
 * given the source of `redact`, and may resolve to the session's `args` and `env`. `misses` lists the routes that it does not
 * cover without us, and `scrubs` those on which the file that is named must hold none of its secrets either. `digests`
 * lists the routes on which we must not have given way, and `afterSetup` may change the user's settings.
 */
export async function checkRedactors(t, agent, rows, { routes, digests = routes, afterSetup }) {
  const user = new AgentUser(agent)
  const tags = rows.map((_, n) => `hunter2${String.fromCodePoint(97 + n)}`)
  for (const [name, make] of Object.entries(TEXTS))
    for (const [size, half] of Object.entries({ medium: 800, long: 2500 }))
      user.write(join(user.cwd, `${name}-${size}`), make(tags, half))

  const options = { mcp: true, pages: routes.includes('fetch'), args: [], env: {} }
  for (const [n, row] of rows.entries()) {
    const { args = [], env } = Object(await row.load(user, redacting(tags[n])))
    options.args.push(...args)
    Object.assign(options.env, env)
  }

  const check = (withUs) =>
    user.session(async (tools) => {
      for (const route of routes)
        for (const text of Object.keys(TEXTS)) {
          const shown = await ROUTES[route](tools, text)
          const where = `the ${text} by ${route}, ${withUs ? 'with' : 'without'} us`
          t.is(isDigest(shown), withUs && digests.includes(route), `${where}: ${shown.slice(0, 300)}`)
          for (const [n, { name, misses = [], scrubs = [] }] of rows.entries()) {
            if (misses.includes(route)) continue
            const secretsIn = (seen) => [...new Set(seen.match(new RegExp(`${tags[n]}\\w+`, 'g')))]
            t.deepEqual(secretsIn(shown), [], `${name}: ${where}`)
            if (scrubs.includes(route))
              t.deepEqual(
                secretsIn(fs.readFileSync(namedFile(shown), 'utf8')),
                [],
                `${name}: the file of ${where}`,
              )
            // Or the row would pass because the digest left its secrets out.
            if (isDigest(shown) && text === 'log')
              t.true(shown.includes(`hidden-by-${tags[n].at(-1)}`), `${name} had nothing to hide in ${where}`)
          }
        }
    }, options)

  await check(false)
  await user.setup()
  await afterSetup?.(user)
  await check(true)
  t.notRegex(user.stored().join(''), /hunter2/)
}

import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { createServer } from 'node:http'
import { basename, dirname, join } from 'node:path'
import { run } from './child.js'
import { pack, workspace } from './harness.js'
import { read } from './store.js'

/** An npm registry on loopback that has the packages in `dirs`, and no others. `onPublish` gets each name that is sent. */
export async function serve(dirs, onPublish) {
  const routes = new Map()
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url)
    if (request.method !== 'PUT')
      return response.writeHead(routes.has(path) ? 200 : 404).end(routes.get(path) ?? '{}')
    onPublish(path.slice(1))
    request.resume().on('end', () => response.end('{}'))
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const url = `http://127.0.0.1:${server.address().port}`

  for (const dir of dirs) {
    const manifest = JSON.parse(read(join(dir, 'package.json')))
    const { name, version } = manifest
    const [tarball, path] = [fs.readFileSync(await tarballOf(dir)), `/${name}/-/${name}-${version}.tgz`]
    const dist = {
      tarball: url + path,
      integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
    }
    const about = {
      name,
      'dist-tags': { latest: version },
      versions: { [version]: { ...manifest, dist } },
      time: { [version]: new Date(0) },
    }
    routes.set(path, tarball).set(`/${name}`, JSON.stringify(about))
  }
  return url
}

/** An installed package is taken as it is, since npm 10 runs `prepare` even with scripts off. */
async function tarballOf(dir) {
  if (!dir.includes('node_modules')) return pack(dir)
  const file = join(workspace(), 'package.tgz')
  await run(['tar', '-czf', file, '-C', dirname(dir), basename(dir)])
  return file
}

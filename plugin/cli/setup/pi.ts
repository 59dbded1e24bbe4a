import { join } from 'node:path'
import { extensionsAhead, isOurs, piDir, type Package } from '../../agents/pi/order.ts'
import { folderOf, setUpAgain, writePackage, type Agent } from './agent.ts'
import { placeIn, type PluginList } from './changes.ts'

const packages = (): PluginList<Package> => ({
  file: join(piDir(), 'settings.json'),
  key: 'packages',
  isOurs,
})

export const pi: Agent = {
  name: 'pi',
  program: 'pi',
  dir: piDir,
  isListed: () => placeIn(packages()) >= 0,

  async install(changes) {
    const isListed = pi.isListed()
    writePackage(changes, pi, { pi: { extensions: ['./index.js'] } })
    if (!isListed) await changes.run('pi', 'install', folderOf(pi))
    changes.putFirst(packages(), folderOf(pi))
  },

  async remove(changes) {
    changes.takeOut(packages())
    changes.remove(folderOf(pi))
  },

  check(project) {
    const place = placeIn(packages())
    if (place !== 0) {
      const where =
        place < 0 ? 'is not among' : 'does nothing behind an extension that might redact, and is not first in'
      return [{ message: `ours ${where} the packages in ${packages().file}`, remedy: setUpAgain(pi) }]
    }
    return extensionsAhead(project).map((extension) => ({
      message: `ours does nothing, since ${extension} runs before it and might redact results`,
      remedy:
        'move that extension out of where pi finds it, and add it with pi install, which puts it after ours',
      givesWay: true,
    }))
  },
}

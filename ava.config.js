import { chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

// A store sweeps the temp directory, so the tests get one of their own. Some pass through it as another user.
const temp = realpathSync.native(mkdtempSync(join(tmpdir(), 'dsh-test-')))
chmodSync(temp, 0o755)
process.on('exit', () => rmSync(temp, { recursive: true, force: true, maxRetries: 3 }))

export default {
  files: [
    '__test__/portable/*.test.js',
    ...(process.platform === 'win32' ? [] : ['__test__/{posix,installed}/*.test.js']),
  ],
  environmentVariables: { TMPDIR: temp, TEMP: temp },
  timeout: '15m',
}

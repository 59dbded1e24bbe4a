import { chmodSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

// A store sweeps the temp directory, so the tests get one of their own. Some pass through it as another user.
const temp = realpathSync.native(mkdtempSync(join(tmpdir(), 'dsh-test-')))
chmodSync(temp, 0o755)
process.on('exit', () => rmSync(temp, { recursive: true, force: true, maxRetries: 3 }))

const usualSuites = process.platform === 'win32' ? 'portable' : '{portable,posix,installed}'
const suites = process.env.AGENTS_BIN ? 'agents' : usualSuites

export default {
  files: [`__test__/${suites}/*.test.js`],
  environmentVariables: {
    TMPDIR: temp,
    TEMP: temp,
    // Or doctor would report on the agents of whoever runs the tests.
    CLAUDE_CONFIG_DIR: join(temp, 'claude'),
    PI_CODING_AGENT_DIR: join(temp, 'pi'),
    XDG_CONFIG_HOME: join(temp, 'config'),
  },
  timeout: '15m',
}

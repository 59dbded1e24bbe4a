/** Generated tool output. Sizes are UTF-8 bytes. */

export const KB = 1024
export const MB = 1024 * KB

const LINES = {
  ASCII: (n: number) =>
    `2026-01-05T10:${n % 60}:07Z INFO worker-${n % 7} GET /api/orders/${n * 7919} 200 in ${n % 311} ms\n`,
  /** One character beyond Latin-1 a line, which makes V8 store the whole text in two bytes a character. */
  mixed: (n: number) =>
    `  ✓ packages/core/test/case-${n}.spec.ts > handles request ${n * 7919} (${n % 311} ms)\n`,
  Chinese: (n: number) =>
    `第${n}条：服务器已经处理完用户提交的订单，正在等待支付网关返回确认结果，耗时${n % 311}毫秒。\n`,
  'Latin-1': (n: number) =>
    `${n} Opération terminée à ${n % 24} h : le fichier « données-${n}.csv » a été vérifié\n`,
  emoji: (n: number) => `🚀 deploy ${n} 🎉 all checks passed 👍👍 region ${n % 7} 🌍 took ${n % 311} ms 🔥\n`,
  'one-line JSON': (n: number) =>
    `{"id":${n},"sku":"SKU-${n * 7919}","title":"Item number ${n}","price":${n % 311}},`,
}

export type Kind = keyof typeof LINES
export const LOGS: Kind[] = ['ASCII', 'mixed', 'Chinese']

export function linesOf(kind: Kind, count: number): string[] {
  return Array.from({ length: count }, (_, n) => LINES[kind](n))
}

/** A flat string of whole lines, just short of `bytes`. */
export function textOf(kind: Kind, bytes: number): string {
  const encoded = Buffer.allocUnsafe(bytes)
  for (let n = 0, end = 0; ; n++) {
    const line = LINES[kind](n)
    if (end + Buffer.byteLength(line) > bytes) return encoded.toString('utf8', 0, end)
    end += encoded.write(line, end)
  }
}

export function sizeName(bytes: number): string {
  return bytes >= MB ? `${bytes / MB} MB` : `${bytes / KB} KB`
}

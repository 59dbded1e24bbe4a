/**
 * Bounds the saves in progress, and with them descriptors and buffers. A save waits here, holding only
 * its caller's string, and only behind saves of its own size.
 *
 * The bounds are per JS thread on purpose: a blocked worker must not hold places that others need.
 */

interface Waiter {
  admit: () => void
  next?: Waiter
}

class Lane {
  private free: number
  // A linked list, because shifting a long array takes linear time.
  private first: Waiter | undefined
  private last: Waiter | undefined

  constructor(width: number) {
    this.free = width
  }

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free -= 1
    else await new Promise<void>((admit) => this.enqueue({ admit }))
    try {
      return await task()
    } finally {
      this.passOn()
    }
  }

  private enqueue(waiter: Waiter): void {
    if (this.first && this.last) this.last.next = waiter
    else this.first = waiter
    this.last = waiter
  }

  private passOn(): void {
    if (this.first) this.first.admit()
    else this.free += 1
    this.first = this.first?.next
  }
}

const small = new Lane(8)
const medium = new Lane(3)
const large = new Lane(2)

export function inLane<T>(codeUnits: number, task: () => Promise<T>): Promise<T> {
  return (codeUnits <= 256 * 1024 ? small : codeUnits <= 4 * 1024 * 1024 ? medium : large).run(task)
}

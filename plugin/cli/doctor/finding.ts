export type Finding = { subject: string; message: string } & (
  { status: 'ok'; remedy?: undefined } | { status: 'warn' | 'fail'; remedy: string }
)

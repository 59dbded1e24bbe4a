//! The sizes that a page may have, in bytes.

/// No digest is longer, whatever the room.
pub const MAX_ROOM: usize = 1 << 20;
pub const USUAL_ROOM: usize = 16_000;
/// The harness prunes a longer result when the context is full.
pub const UNPRUNED_ROOM: usize = 8192;
/// It leaves so many characters of the start, and of the end.
pub const PRUNED_START: usize = 4096;
pub const PRUNED_END: usize = 1024;
/// About what the caller's notice takes of the room.
pub const NOTICE_BYTES: usize = 400;

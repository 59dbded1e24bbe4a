//! Adds to a spill's record what was not known when it was saved.

use std::path::Path;

use super::error::{During, Error, Result};
use super::layout::Role;
use super::os::{self, Dir, Use};

/// Writes `record` over the record of the spill at `path`. The file keeps its size, which the quota has counted.
pub fn rewrite_record(path: &Path, record: &str) -> Result<()> {
    let refusal = |reason| Error::refused("EINVAL", "write", path, reason);
    let role = path.file_name().map(|name| Role::of(&name.to_string_lossy()));
    let (Some(dir), Some(Role::Spill(id))) = (path.parent(), role) else {
        return Err(refusal("it is not a spill"));
    };
    let opened =
        Dir::open(dir).and_then(|dir| dir.open_own_file(id.record_name().as_ref(), Use::ReadAndWrite));
    let file = opened.during("open", path)?.ok_or_else(|| refusal("its record is not a private file"))?;
    let bytes = file.metadata().during("fstat", path)?.len() as usize;
    let record = record.trim_end();
    let spare = bytes.checked_sub(record.len() + 1).filter(|&spare| spare < 1 << 16);
    let padded = [record, &" ".repeat(spare.ok_or_else(|| refusal("its record has another size"))?), "\n"];
    os::write_all_at(&file, padded.concat().as_bytes(), 0).during("write", path)
}

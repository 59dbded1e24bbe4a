//! Where and how to save.

use std::sync::Arc;

use napi::bindgen_prelude::*;
use napi_derive::napi;

use super::arguments::Fields;
use super::errors::invalid_value;
use super::js;
use crate::store::cleanup::Quota;
use crate::store::root::Root;
use crate::store::{Request, literal_path};

/// A bound on the bytes under one root.
#[napi]
pub struct SpillQuota(pub(super) Arc<Quota>);

#[napi]
impl SpillQuota {
    /// With `mayRemove: false` it only refuses, and never makes room.
    #[napi(constructor, catch_unwind)]
    pub fn new(max_total_bytes: f64, may_remove: Option<bool>) -> Self {
        Self(Arc::new(Quota::new(max_total_bytes as u64, may_remove.unwrap_or(true))))
    }
}

// Only a type for index.d.ts. `request_of` reads it, since napi's own errors are not in Node's shape.
#[napi(object, object_from_js = false, object_to_js = false)]
pub struct SaveOptions {
    /// Created, privately, if it is missing.
    pub root: String,
    /// `root` is the temp directory, and this process's own root in it is meant.
    pub default_root: Option<bool>,
    pub session_id: String,
    /// Any string. It is encoded, and shortened if need be, to end the file's name.
    pub suggested_name: String,
    pub fsync: Option<bool>,
    pub reading_copy: Option<bool>,
    pub quota: Option<SpillQuota>,
    /// A few bytes about the spill, which are kept beside it if they can be, and go when it goes.
    pub record: Option<String>,
}

pub(super) fn request_of(env: &Env, options: &Fields) -> Result<Request> {
    let quota = options.optional::<ClassInstance<SpillQuota>>("quota", "a SpillQuota")?;
    Ok(Request {
        root: root_of(env, &options.required::<String>("root", "a string")?, options.flag("defaultRoot")?)?,
        session_id: options.required("sessionId", "a string")?,
        suggested_name: options.required::<Utf16String>("suggestedName", "a string")?.to_vec(),
        fsync: options.flag("fsync")?,
        reading_copy: options.flag("readingCopy")?,
        quota: quota.map(|quota| Arc::clone(&quota.0)),
        record: options.optional("record", "a string")?,
    })
}

fn root_of(env: &Env, path: &str, is_temp_dir: bool) -> Result<Root> {
    if path.is_empty() || path.contains('\0') {
        return Err(invalid_value(
            env,
            "root",
            "must be a path that is not empty and holds no NUL character",
        ));
    }
    // Node's, since on Windows the standard library's drops a final dot.
    let absolute = js::call(&js::builtin(env, "path")?, "resolve", path)?;
    Ok(Root::new(literal_path(absolute), is_temp_dir))
}

//! Filesystem failures cross as data, because a napi error's `code` can only be a napi status.

use napi::Either;
use napi_derive::napi;

use crate::store::{self, Cause, plain_path};

/// What is needed to build an error in Node's shape.
#[napi(object, object_from_js = false)]
pub struct Failure {
    pub code: String,
    pub syscall: String,
    pub path: String,
    pub description: String,
    /// The store declined, and `description` says more than `code` does.
    pub refused: bool,
}

impl From<store::Error> for Failure {
    fn from(error: store::Error) -> Self {
        let refused = error.is_refusal();
        let (Cause::System(description) | Cause::Refused(description)) = error.cause;
        let path = plain_path(&error.path);
        Self { code: error.code.into(), syscall: error.syscall.into(), path, description, refused }
    }
}

pub fn as_data<T>(result: store::Result<T>) -> Either<T, Failure> {
    result.map_or_else(|error| Either::B(error.into()), Either::A)
}

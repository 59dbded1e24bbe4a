//! Arguments in, results and failures out. The only code that knows Node-API.

mod chunk;
mod failure;
mod promise;

pub mod cleanup;
pub mod names;
pub mod retain;
pub mod units;
pub mod writer;

#[napi_derive::module_init]
fn init() {
    crate::log::init();
}

//! A spill store and retainer for DeepSeek Harness. Only [`bindings`] knows Node-API.

pub mod bindings;
pub mod command;
pub mod log;
pub mod pass;
pub mod pool;
pub mod preview;
pub mod retain;
pub mod store;
pub mod text;

#[cfg(test)]
mod testing;

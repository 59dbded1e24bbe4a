//! Reads arguments, with errors that name the field.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::Poll;

use napi::bindgen_prelude::*;

use super::errors::{self, invalid_type};
use super::js::Held;
use crate::pool;

pub struct Fields<'env>(Object<'env>);

impl<'env> Fields<'env> {
    pub fn of(value: Unknown<'env>, name: &str) -> Result<Self> {
        typed(value, name, "an object").map(Self)
    }

    pub fn any(&self, name: &str) -> Result<Unknown<'env>> {
        self.0.get_named_property_unchecked(name)
    }

    pub fn required<T: FromNapiValue + ValidateNapiValue>(&self, name: &str, expected: &str) -> Result<T> {
        typed(self.any(name)?, name, expected)
    }

    pub fn optional<T: FromNapiValue + ValidateNapiValue>(
        &self,
        name: &str,
        expected: &str,
    ) -> Result<Option<T>> {
        given(self.any(name)?)?.map(|value| typed(value, name, expected)).transpose()
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.optional(name, "a boolean")?.unwrap_or(false))
    }

    /// A count of bytes. One too large for `usize` saturates.
    pub fn budget(&self, name: &str) -> Result<usize> {
        match f64::from_unknown(self.any(name)?) {
            Ok(bytes) if bytes >= 0.0 && bytes.fract() == 0.0 => Ok(bytes as usize),
            _ => {
                let message = format!("{name} must be a non-negative integer");
                Err(errors::build(&self.0.value().env.into(), "Error", &message, |_| Ok(())))
            }
        }
    }
}

/// `None` for `undefined` and `null`.
pub fn given(value: Unknown) -> Result<Option<Unknown>> {
    Ok((!matches!(value.get_type()?, ValueType::Undefined | ValueType::Null)).then_some(value))
}

fn typed<T: FromNapiValue + ValidateNapiValue>(value: Unknown, name: &str, expected: &str) -> Result<T> {
    // SAFETY: the handles come from a live value.
    let valid = unsafe { T::validate(value.value().env, value.raw()) };
    valid.and_then(|_| T::from_unknown(value)).map_err(|_| invalid_type(name, expected, value))
}

/// An `AbortSignal`, or none. It is asked between steps, so it needs no listener.
pub struct Signal(Option<Held>);

impl Signal {
    pub fn of(env: &Env, value: Unknown) -> Result<Self> {
        const EXPECTED: &str = "an AbortSignal";
        let Some(value) = given(value)? else { return Ok(Self(None)) };
        let signal: Object = typed(value, "signal", EXPECTED)?;
        if !signal.has_named_property("aborted")? {
            return Err(invalid_type("signal", EXPECTED, value));
        }
        Held::new(env, &signal).map(|held| Self(Some(held)))
    }

    pub fn is_given(&self) -> bool {
        self.0.is_some()
    }

    /// Waits for `work`, and looks at the signal now and then while it does.
    pub async fn unless_aborted<T>(&self, env: &Env, work: impl Future<Output = T>) -> Result<T> {
        let mut work = pin!(work);
        let mut watch = pin!(async {
            while self.is_given() {
                let _ = pool::tick().await;
                self.check(env)?;
            }
            pending().await
        });
        poll_fn(|context| match work.as_mut().poll(context) {
            Poll::Ready(done) => Poll::Ready(Ok(done)),
            Poll::Pending => watch.as_mut().poll(context),
        })
        .await
    }

    pub fn check(&self, env: &Env) -> Result<()> {
        let Some(signal) = self.0.as_ref().map(Held::get).transpose()? else { return Ok(()) };
        if signal.get_named_property("aborted")? {
            return Err(errors::aborted(env, signal.get_named_property_unchecked("reason")?));
        }
        Ok(())
    }
}

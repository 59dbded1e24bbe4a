//! Promises that a pool thread settles. A pending one keeps the process alive, and nothing else does.

use napi::JsDeferred;
use napi::bindgen_prelude::*;

type Resolver<T> = Box<dyn FnOnce(Env) -> Result<T> + Send>;

/// Rejects its promise if dropped unused, so that a panic cannot leave a caller waiting.
pub struct Settler<T: ToNapiValue>(Option<JsDeferred<T, Resolver<T>>>);

impl<T: ToNapiValue + Send + 'static> Settler<T> {
    pub fn new(env: &Env) -> Result<(Self, Object<'_>)> {
        env.create_deferred().map(|(deferred, promise)| (Self(Some(deferred)), promise))
    }

    pub fn resolve(mut self, value: T) {
        if let Some(deferred) = self.0.take() {
            deferred.resolve(Box::new(|_| Ok(value)));
        }
    }
}

/// A promise of what `job` returns on a pool thread.
pub fn in_background<T: ToNapiValue + Send + 'static>(
    env: &Env,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<Object<'_>> {
    let (settler, promise) = Settler::new(env)?;
    crate::pool::spawn(move || settler.resolve(job()));
    Ok(promise)
}

impl<T: ToNapiValue> Drop for Settler<T> {
    fn drop(&mut self) {
        if let Some(deferred) = self.0.take() {
            deferred.reject(Error::from_reason("dsh-spill-native: a background job ended without a result"));
        }
    }
}

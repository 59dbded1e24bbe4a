//! What Node-API leaves to JS itself, and values that outlive a call.

use napi::bindgen_prelude::*;

/// Keeps an object from the collector. It cannot leave the JS thread, and no task outlives its `env`.
pub struct Held {
    env: Env,
    reference: Option<ObjectRef<false>>,
}

impl Held {
    pub fn new(env: &Env, object: &Object) -> Result<Self> {
        Ok(Self { env: *env, reference: Some(object.create_ref()?) })
    }

    pub fn get(&self) -> Result<Object<'_>> {
        self.reference.as_ref().expect("it is taken only on drop").get_value(&self.env)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let _ = self.reference.take().map(|reference| reference.unref(&self.env));
    }
}

/// `object[method](...args)`
pub fn call<Args: JsValuesTupleIntoVec, Return: FromNapiValue>(
    object: &Object,
    method: &str,
    args: Args,
) -> Result<Return> {
    object.get_named_property_unchecked::<Function<Args, Return>>(method)?.apply(object, args)
}

pub fn global<'env>(env: &'env Env, name: &str) -> Result<Object<'env>> {
    env.get_global()?.get_named_property_unchecked(name)
}

/// One of Node's own modules.
pub fn builtin<'env>(env: &'env Env, name: &str) -> Result<Object<'env>> {
    call(&global(env, "process")?, "getBuiltinModule", name)
}

/// V8 takes ASCII as it is, and UTF-16 several times faster than other UTF-8.
pub fn string<'env>(env: &'env Env, utf8: &[u8]) -> Result<napi::JsString<'env>> {
    if utf8.is_ascii() {
        return env.create_string_latin1(utf8);
    }
    let mut units = vec![0; utf8.len() + 1];
    let written = encoding_rs::mem::convert_utf8_to_utf16(utf8, &mut units);
    env.create_string_utf16(&units[..written])
}

fn main() {
    // There napi-build would link a libnode.dll, which Node does not ship. napi finds its symbols at run time.
    if !std::env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        napi_build::setup();
    }
}

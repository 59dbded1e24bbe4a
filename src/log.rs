//! Opt-in tracing. It goes to stderr, because stdout carries the harness's protocols.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::fmt::format::FmtSpan;

/// Starts printing if `DSH_SPILL_LOG` names a level.
pub fn init() {
    let Some(level) = std::env::var("DSH_SPILL_LOG").ok().and_then(|name| name.parse::<LevelFilter>().ok())
    else {
        return;
    };
    // Fails only if another thread's import got here first.
    let _ = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level)
        .with_span_events(FmtSpan::CLOSE)
        .log_internal_errors(false)
        .try_init();
}

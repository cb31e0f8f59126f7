//! The matcher that every new model is given. `cargo xtask matcher` writes its file.

use std::sync::{Arc, LazyLock};

use runtime::zoom::matcher::Matcher;
use store::Archive;

/// What that file says that it is.
pub const MATCHER_KIND: &str = "matcher";

static MATCHER: LazyLock<Arc<Matcher>> = LazyLock::new(|| {
    let archive = Archive::from_bytes(include_bytes!("../matcher.safetensors"), MATCHER_KIND);
    let matcher = archive.and_then(|mut archive| Matcher::load(&mut archive));
    matcher
        .expect("the shipped matcher fits this code, or else `cargo xtask matcher` must be run")
        .into()
});

pub(crate) fn matcher() -> Arc<Matcher> {
    MATCHER.clone()
}

//! The runtime for Kotlin and Swift, through UniFFI, and for JavaScript, through wasm-bindgen. `docs/app.md` shows
//! their use, and `bindings/build` makes the packages.

#[cfg(not(target_family = "wasm"))]
mod mobile;
mod position;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
uniffi::setup_scaffolding!("zoomloc");

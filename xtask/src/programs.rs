use std::process::Command;

/// `cargo run` describes this package in the environment, which some build scripts watch. A `program` that is
/// run without that builds nothing again.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_ours)) {
        command.env_remove(name);
    }
    command
}

use anyhow::{Context, Result, ensure};
use terminal::console::note;

const STEPS: [&str; 6] = [
    "cargo fmt --all --check",
    "cargo clippy --release --workspace --all-targets -- --deny warnings",
    "cargo doc --release --workspace --no-deps --lib --exclude zoomloc-python",
    "ruff format --check",
    "ruff check",
    "mypy",
];

pub fn run() -> Result<()> {
    for step in STEPS {
        note(step);
        let (program, arguments) = step.split_once(' ').unwrap_or((step, ""));
        let mut command = crate::programs::command(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(crate::root())
            .env("RUSTDOCFLAGS", "--deny warnings");
        let status = command.status().with_context(|| {
            format!("cannot run {program}; CONTRIBUTING.md says how to install it")
        })?;
        ensure!(status.success(), "`{step}` failed");
    }
    Ok(())
}

//! The `zoomloc` program.

fn main() -> std::process::ExitCode {
    zoomloc::run(std::env::args_os()).into()
}

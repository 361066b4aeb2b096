fn main() -> std::process::ExitCode {
    cargo_redteam::main()
}

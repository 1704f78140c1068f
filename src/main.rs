fn main() -> std::process::ExitCode {
    texscope::cli::main()
}

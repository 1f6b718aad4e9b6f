//! The `octaray` program.

mod cli;

// Serves memory from huge pages. Faulting in small ones can take longer than the render.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}

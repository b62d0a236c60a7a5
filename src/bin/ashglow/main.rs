//! The `ashglow` program: an ordinary user of the library.

#![deny(clippy::print_stderr, clippy::print_stdout, reason = "they can panic; use `console`")]

mod commands;
mod console;
mod memory;
mod options;
mod scenes;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{Failure, Outcome, bench, compare, demo, diff, info, render};

/// An explicit Vulkan renderer for 2D games, editors and visual tools.
#[derive(Parser)]
#[command(version)]
// Otherwise the value in `--count -1` is taken for an unknown option, and the error does not name `--count`.
#[command(mut_subcommands = |command| command.allow_negative_numbers(true))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show a scene in a window
    Demo(demo::Args),
    /// Draw a scene without a window, at a fixed time step, and write its attachments to files
    Render(render::Args),
    /// Time scenes without a window: each frame and each pass, on the CPU and on the GPU
    Bench(bench::Args),
    /// Show what changed between two benchmark reports. Exits with 1 on a regression
    Compare(compare::Args),
    /// Compare two pictures, or two .npy files. Exits with 1 where they differ
    Diff(diff::Args),
    /// List the Vulkan devices with their limits and formats, and show which one is chosen
    Info(info::Args),
}

/// The exit code of every error.
const FAILED: u8 = 2;

fn main() -> ExitCode {
    match run() {
        Ok(code) => code,
        // A reader such as `head` has seen all that it wants.
        Err(Failure::Output(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            console::note(format_args!("error: {failure}"));
            ExitCode::from(FAILED)
        }
    }
}

fn run() -> Outcome {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        // The help and the version are results, so it is an error if they cannot be written.
        Err(answer) => {
            answer.print()?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    match cli.command {
        Command::Demo(args) => demo::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Info(args) => info::run(&args),
    }
}

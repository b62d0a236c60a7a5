//! The `ashglow` program: an ordinary user of the library.

mod commands;
mod options;
mod scenes;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{Failure, demo, info, render};

/// An explicit Vulkan renderer for 2D games, editors and visual tools.
#[derive(Parser)]
#[command(version)]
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
    /// List the Vulkan devices with their limits and formats, and show which one is chosen
    Info(info::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Demo(args) => demo::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Info(args) => info::run(&args),
    };
    match result {
        Ok(code) => code,
        // A reader such as `head` has seen all that it wants.
        Err(Failure::Output(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::from(2)
        }
    }
}

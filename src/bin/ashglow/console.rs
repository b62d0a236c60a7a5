//! Printing that never panics, as `println!` and `eprintln!` do when their reader has gone or their disk is full.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

/// Prints a result to standard output. It is no error that a reader such as `head` has seen all that it wants.
pub fn print(text: impl Display) -> io::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        printed => printed,
    }
}

/// Prints a line to standard error. A failure there has nowhere to be reported, and changes no outcome.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

//! The `ashglow` program.

fn main() {}

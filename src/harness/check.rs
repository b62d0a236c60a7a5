//! Finds out before a long run whether its reports can be saved.

use std::path::Path;

use crate::Result;
use crate::assets::output;

/// Fails if a report could not be saved at `path`, and changes nothing. Call it before a long run.
pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
    output::check(path.as_ref())
}

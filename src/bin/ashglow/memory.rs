//! Allocations whose size the user chooses. One that the host refuses is an error, where `Vec` would abort.

use ashglow::{Error, Result};

/// An empty `Vec` with room for `count` of what `what` names.
pub fn try_vec<T>(count: usize, what: &str) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| Error::OutOfMemory(format!("the host's memory for {count} {what}")))?;
    Ok(values)
}

/// Like `collect`.
pub fn try_collect<T>(values: impl ExactSizeIterator<Item = T>, what: &str) -> Result<Vec<T>> {
    let mut collected = try_vec(values.len(), what)?;
    collected.extend(values);
    Ok(collected)
}

//! The host's own memory: running out of it, and returning it to the operating system.

use smallvec::{Array, SmallVec};

use crate::error::{Error, Result};

/// The error for an allocation that the host refused. `purpose` says what it was for.
pub(crate) fn out_of_host_memory(purpose: &str) -> Error {
    Error::OutOfMemory(format!("the host's memory for {purpose}"))
}

/// An empty `Vec` with room for `count` values. Where `with_capacity` would abort the process, this is an error.
pub(crate) fn try_vec<T>(count: usize, purpose: &str) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| out_of_host_memory(purpose))?;
    Ok(values)
}

/// Makes room for `additional` more values, with `Vec`'s usual room to spare, or else is an error.
pub(crate) fn try_reserve<T>(values: &mut Vec<T>, additional: usize, purpose: &str) -> Result<()> {
    values.try_reserve(additional).map_err(|_| out_of_host_memory(purpose))
}

/// Like `collect`, with an error in place of an abort.
pub(crate) fn try_collect<T>(values: impl ExactSizeIterator<Item = T>, purpose: &str) -> Result<Vec<T>> {
    let mut collected = try_vec(values.len(), purpose)?;
    collected.extend(values);
    Ok(collected)
}

/// Like [`try_vec`], for a `SmallVec`.
pub(crate) fn try_small_vec<A: Array>(count: usize, purpose: &str) -> Result<SmallVec<A>> {
    let mut values = SmallVec::new();
    values.try_reserve_exact(count).map_err(|_| out_of_host_memory(purpose))?;
    Ok(values)
}

/// Returns the free pages of the C heap to the operating system. Unasked, glibc returns only those at the top of the
/// heap, so one small live allocation can keep hundreds of megabytes resident. Other C libraries need no asking.
pub(crate) fn release_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        // SAFETY: this is glibc's declaration. It may be called on any thread, and touches no live allocation.
        unsafe { malloc_trim(0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_the_host_has_is_an_error() {
        let count = isize::MAX as usize / 16;
        assert!(matches!(try_vec::<u64>(count, "a test"), Err(Error::OutOfMemory(_))));
        assert!(matches!(try_reserve(&mut vec![0_u64], count, "a test"), Err(Error::OutOfMemory(_))));
        assert!(matches!(try_collect(0..count, "a test"), Err(Error::OutOfMemory(_))));
        assert!(matches!(try_small_vec::<[u64; 1]>(count, "a test"), Err(Error::OutOfMemory(_))));
    }
}

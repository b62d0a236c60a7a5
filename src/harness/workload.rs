//! What a benchmark times.

use serde_json::Value;

use crate::Result;
use crate::gpu::{Frame, Image};

/// A scene that can be benchmarked.
pub trait Workload {
    /// Moves the scene on by one step, and records it. For runs to be comparable, the step must not depend on a clock,
    /// and any randomness must be seeded.
    fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()>;

    /// The image that holds the last frame's finished picture.
    fn picture(&self) -> Image;

    /// The names and values of whatever decides how much is drawn. A comparison says when these differ.
    fn settings(&self) -> Vec<(String, Value)> {
        Vec::new()
    }
}

//! The place where a resource is bound, as its checks and their errors need it.

use std::fmt;

use super::recorder::PassRecorder;
use crate::error::{Error, misuse};
use crate::gpu::pipeline::layout::LayoutBinding;
use crate::gpu::pipeline::reflect::Slot;
use crate::gpu::resource::binding::Binding;

/// One binding of one pipeline in one pass. `Display` names it in an error.
pub(super) struct BindingSite<'a, 'p> {
    pub recorder: &'a PassRecorder<'p>,
    pub pipeline: &'a str,
    pub binding: &'a LayoutBinding,
    /// All that the command was given.
    pub bindings: &'a [Binding<'a>],
}

impl fmt::Display for BindingSite<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slot = self.binding.descriptor.slot();
        let name = &self.binding.descriptor.name;
        write!(f, "pass '{}', pipeline '{}', {slot} ('{name}')", self.recorder.name, self.pipeline)
    }
}

impl BindingSite<'_, '_> {
    /// The error for a resource of another kind than the shader's. `fix` is what belongs here.
    pub fn wrong_kind(&self, given: Binding<'_>, fix: &str) -> Error {
        let Slot { set, binding } = self.binding.descriptor.slot();
        let list = match set {
            0 => "the bindings".into(),
            _ => format!("a Binding::Set, which is at index {set} of a list of sets"),
        };
        misuse!(Binding, "{self} was given {given:?}; put {fix} at index {binding} of {list}")
    }
}

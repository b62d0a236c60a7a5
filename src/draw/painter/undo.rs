//! Takes back the textures of a load that fails half way.

use super::draw::Painter;
use crate::draw::sprite::Texture;

impl Painter {
    /// Calls `load`. If that fails, the textures that it added are removed.
    #[cfg(feature = "assets")]
    pub(crate) fn all_or_nothing<T>(&mut self, load: impl FnOnce(&mut Self) -> crate::Result<T>) -> crate::Result<T> {
        let outer = self.added.replace(Vec::new());
        let result = load(self);
        let added = std::mem::replace(&mut self.added, outer).unwrap_or_default();
        match result {
            Ok(_) => self.note_added(&added),
            // This fails only for one that `load` has removed itself.
            Err(_) => added.iter().for_each(|texture| drop(self.remove_texture(texture))),
        }
        result
    }

    pub(super) fn note_added(&mut self, textures: &[Texture]) {
        if let Some(added) = &mut self.added {
            added.extend_from_slice(textures);
        }
    }
}

//! What stays on the GPU from frame to frame, and the handles by which scenes refer to it.
//!
//! All of it reaches the GPU in one way. A change waits in an [`Outbox`](crate::gpu::Outbox) until a frame that carries
//! it is submitted, so a dropped frame loses nothing. For buffers, [`Mirror`] does that.

mod finish_set;
mod glyphs;
mod lookups;
mod material;
mod mirror;
mod retained;
mod sprite_buffer;
mod styles;
mod textures;
mod tile_layer;

pub(crate) use glyphs::{Glyph, GlyphTextures};
pub(crate) use lookups::{Lookup, Lookups};
pub use material::Material;
pub(crate) use material::SpriteShader;
pub(crate) use mirror::{Mirror, SharedMirror};
pub use retained::{Retained, SpriteHandle};
pub(crate) use retained::{RetainedLayer, SharedLayer};
pub use sprite_buffer::SpriteBuffer;
pub(crate) use styles::{PAGE_LEN, StyleRun};
pub(crate) use textures::{ALPHA_BAND, LiveTexture, SyncedTextures, TextureWrite, Textures, slot_of};
pub(crate) use tile_layer::{LayerFlags, LayerUniforms, TileLayer, TileRow};

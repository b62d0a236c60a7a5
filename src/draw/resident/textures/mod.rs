//! A painter's textures: where each lives, the table in which shaders find that, and their way to the GPU.

mod atlas;
mod entry;
mod keys;
mod mipmaps;
mod patches;
mod row;
mod store;
mod transfer;

pub(crate) use entry::{ALPHA_BAND, LiveTexture};
pub(crate) use keys::slot_of;
pub(crate) use store::{SyncedTextures, TextureWrite, Textures};

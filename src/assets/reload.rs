//! Assets that follow their files.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::file::recording;
use crate::Result;
use crate::draw::{Painter, Sheet, Texture, TileMap};
use crate::watch::Versions;

/// A map may have thousands of images, so they take turns at being looked at.
const FILES_PER_CALL: usize = 32;

/// What a [`Reloadable`] can hold.
pub trait HoldsTextures {
    /// The textures to remove from the painter when it is replaced.
    fn held_textures(&self) -> &[Texture];
}

impl HoldsTextures for Texture {
    fn held_textures(&self) -> &[Texture] {
        std::slice::from_ref(self)
    }
}

impl HoldsTextures for Sheet {
    fn held_textures(&self) -> &[Texture] {
        self.textures()
    }
}

impl HoldsTextures for TileMap {
    fn held_textures(&self) -> &[Texture] {
        self.textures()
    }
}

type Load<T> = dyn FnMut(&mut Painter) -> Result<T> + Send;

/// A texture, a sheet or a map that is loaded again when one of its files is saved. It dereferences to that asset.
///
/// ```no_run
/// use ashglow::assets::{self, Reloadable};
/// use ashglow::draw::{Painter, Scene, Sheet, TextureDesc};
/// # fn game(painter: &mut Painter, scene: &mut Scene, seconds: f64) -> ashglow::Result<()> {
///
/// let mut hero = Reloadable::new(painter, |painter| {
///     Sheet::new(painter, assets::sheet("hero.aseprite")?, &TextureDesc::NEAREST)
/// })?;
///
/// // In each frame, before the scene is filled:
/// if let Err(error) = hero.reload(painter) {
///     eprintln!("{error}");
/// }
/// scene.sprite(hero.play("walk", seconds)?);
/// # Ok(()) }
/// ```
pub struct Reloadable<T> {
    asset: T,
    load: Box<Load<T>>,
    files: Versions,
    /// The index of the first file that the next call looks at.
    next_file: usize,
}

impl<T: HoldsTextures> Reloadable<T> {
    /// Calls `load`, and watches every file that the readers of [`assets`](super) open or miss during that call, on
    /// this thread. Put the asset's set-up in `load` too, such as a map's ids, so that it is done again.
    ///
    /// Whenever `load` fails, the textures that it added in that call are removed.
    pub fn new(
        painter: &mut Painter,
        mut load: impl FnMut(&mut Painter) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let (asset, files) = recording(|| painter.all_or_nothing(&mut load));
        Ok(Self { asset: asset?, load: Box::new(load), files, next_file: 0 })
    }

    /// Loads the asset again if one of its files has changed, and says whether it did. Call it once a frame: it costs
    /// a `stat` for each file, and looks at no more than 32 at a time.
    ///
    /// The old asset's textures are removed, so make retained sprites of it again. If a file is broken or half written,
    /// the error comes once, and the old asset stays until the next save.
    pub fn reload(&mut self, painter: &mut Painter) -> Result<bool> {
        let changed = self.files.changed(self.next_file, FILES_PER_CALL);
        self.next_file += FILES_PER_CALL;
        if changed || self.next_file >= self.files.count() {
            self.next_file = 0;
        }
        if !changed {
            return Ok(false);
        }
        let (asset, files) = recording(|| painter.all_or_nothing(&mut self.load));
        self.files = files;
        let old = std::mem::replace(&mut self.asset, asset?);
        // `load` may have updated a texture in place, and returned it again.
        let kept: std::collections::HashSet<&Texture> = self.asset.held_textures().iter().collect();
        for texture in old.held_textures().iter().filter(|texture| !kept.contains(texture)) {
            painter.remove_texture(texture)?;
        }
        Ok(true)
    }
}

impl<T> Deref for Reloadable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.asset
    }
}

impl<T> DerefMut for Reloadable<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.asset
    }
}

impl<T: fmt::Debug> fmt::Debug for Reloadable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reloadable").field("asset", &self.asset).field("files", &self.files).finish_non_exhaustive()
    }
}

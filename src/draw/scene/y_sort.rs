//! The calls that sort what a scene holds by where it stands. They only note each span's foot: `prepare` does the sorting.

use super::builder::Scene;
use super::spans::{Footing, FootingMode, State};

impl Scene {
    /// Draws what `add` adds from the top of the world down, so that what stands lower is in front. Layers still come
    /// first, and things that stand level keep their order.
    ///
    /// A sprite stands on the bottom edge of its box, as it would be unturned and untrimmed, or on its
    /// [origin](crate::draw::Sprite::origin) if that is below its middle. A map's tiles and objects are sorted one by
    /// one, and so are retained sprites. A text and a nine-slice stand as a sprite does. A path, a mesh and a group
    /// each stand as one, on their lowest part.
    ///
    /// ```
    /// # use ashglow::draw::{Scene, Sprite, TileMap};
    /// # fn show(scene: &mut Scene, map: &TileMap, hero: Sprite, size: ashglow::Extent) {
    /// scene.map_layer(map, "ground", size);
    /// scene.y_sorted(|scene| {
    ///     scene.map_layer(map, "trees", size);
    ///     scene.sprite(hero);
    /// });
    /// # }
    /// ```
    #[doc(alias("ysort", "depth sort"))]
    pub fn y_sorted<T>(&mut self, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.current();
        // Within `standing_at`, all has one foot.
        if outer.y_sort.is_some() && self.footing.mode == FootingMode::Shared {
            return add(self);
        }
        // Any number that no other call has will do.
        let y_sort = outer.y_sort.or(Some(self.states.len() as u32));
        self.with_footing(FootingMode::Own, |scene| scene.apart(State { y_sort, ..outer }, add))
    }

    /// Within [`y_sorted`](Self::y_sorted), makes all that `add` adds stand at `y`, in the order given. It keeps a
    /// character in its place while it jumps, and its hat on its head.
    pub fn standing_at<T>(&mut self, y: f32, add: impl FnOnce(&mut Self) -> T) -> T {
        self.together(Some(y), add)
    }

    /// Whether what is added now is sorted by where it stands itself.
    pub(super) fn is_y_sorting(&self) -> bool {
        self.footing.mode == FootingMode::Own
    }

    /// Makes the parts that `add` adds stand together, where the lowest does.
    #[inline]
    pub(super) fn as_one<T>(&mut self, add: impl FnOnce(&mut Self) -> T) -> T {
        self.together(None, add)
    }

    /// What `add` adds is not sorted, though it still counts towards where the things around it stand.
    pub(super) fn unsorted<T>(&mut self, add: impl FnOnce(&mut Self) -> T) -> T {
        let mode = if self.footing.mode == FootingMode::None { FootingMode::None } else { FootingMode::Shared };
        self.with_footing(mode, add)
    }

    fn together<T>(&mut self, y: Option<f32>, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.footing;
        // A mask's shape is not shown, so it stands nowhere.
        if outer.mode == FootingMode::None || self.in_shape {
            return add(self);
        }
        let first_span = self.sprites.spans.len();
        let state = self.current();
        self.footing = Footing { mode: FootingMode::Shared, lowest: Footing::BEHIND_ALL };
        let result = if outer.mode == FootingMode::Own { self.apart(state, add) } else { add(self) };
        let foot = y.unwrap_or(self.footing.lowest);
        self.footing = Footing { lowest: outer.lowest.max(foot), ..outer };
        if outer.mode == FootingMode::Own {
            let spans = self.sprites.spans.iter_mut().skip(first_span);
            let own = spans.filter(|span| self.states[span.key.state as usize].y_sort == state.y_sort);
            own.for_each(|span| span.stand_unless_standing(foot));
        }
        result
    }

    fn with_footing<T>(&mut self, mode: FootingMode, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.footing.mode, mode);
        let result = add(self);
        self.footing.mode = outer;
        result
    }
}

//! The calls that add groups to a scene.

use super::builder::Scene;
use super::group::{FARTHEST_REACH, Group, GroupBlend, GroupNode};
use super::mask::Mask;
use super::spans::{Content, Span, State};
use crate::Error;
use crate::draw::sprite::{BlendMode, Features};
use crate::error::misuse;

/// Each level of nesting holds an offscreen image while those within it are drawn.
const DEEPEST: u8 = 64;

impl Scene {
    /// Draws what `add` adds as one picture, and shows that as `group` says. Groups nest, up to 64 deep.
    ///
    /// The contents keep their ids. Their layers, depths and blend modes count only among themselves.
    ///
    /// ```
    /// use ashglow::draw::{Group, Scene, Sprite};
    ///
    /// let mut scene = Scene::new(None);
    /// // The panel does not show through the button, as it would if each were faded.
    /// scene.with_group(Group::new().opacity(0.4), |scene| {
    ///     scene.sprite(Sprite::rectangle([200.0, 100.0]).tint([20, 20, 60, 255]));
    ///     scene.sprite(Sprite::rectangle([80.0, 30.0]).at([60.0, 50.0]).id(7));
    /// });
    /// ```
    pub fn with_group<T>(&mut self, group: Group, add: impl FnOnce(&mut Self) -> T) -> T {
        self.add_group(group, None, add)
    }

    /// Makes a group of what `add` adds, and multiplies it by the alpha of what `shape` adds, or for [`Mask::Outside`]
    /// by one minus that. Ids are kept where that factor reaches the scene's threshold. The shape itself is not shown.
    ///
    /// Unlike [`with_mask`](Self::with_mask) it needs no stencil, and its shape may be anything, such as a blurred group.
    #[doc(alias = "alpha mask")]
    pub fn with_soft_mask<T>(
        &mut self,
        side: Mask,
        shape: impl FnOnce(&mut Self),
        add: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let lowest = self.footing.lowest;
        let (_, shape) = self.fill_group(Group::new(), None, shape);
        self.footing.lowest = lowest;
        self.add_group(Group::new(), shape.map(|index| (side, index)), add)
    }

    fn add_group<T>(&mut self, style: Group, soft_mask: Option<(Mask, usize)>, add: impl FnOnce(&mut Self) -> T) -> T {
        let first_span = self.sprites.spans.len();
        let masks_before = self.masks.len();
        self.as_one(|scene| {
            let (result, index) = scene.fill_group(style, soft_mask, add);
            let Some(index) = index else { return result };
            let spans = scene.sprites.spans.get(first_span..).unwrap_or_default();
            let own = spans.iter().filter(|span| scene.states[span.key.state as usize].group == Some(index));
            let node = &scene.groups[index];
            let layer = node.style.layer.or_else(|| own.clone().map(|span| span.layer).max());
            let is_plain = node.style.is_plain() && soft_mask.is_none() && scene.masks.len() == masks_before;
            let isolated = !is_plain || own.clone().any(|span| scene.could_change_backdrop(span));
            scene.groups[index].isolated = isolated;
            scene.content(Content::Group(index), layer.unwrap_or(0));
            result
        })
    }

    /// Makes a group that nothing shows yet, and returns its index unless there was a mistake.
    fn fill_group<T>(
        &mut self,
        style: Group,
        soft_mask: Option<(Mask, usize)>,
        add: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<usize>) {
        let outer = self.current();
        let depth = outer.group.map_or(0, |group| self.groups[group].depth) + 1;
        if self.in_shape {
            self.fail(misuse!(Order, "a mask's shape cannot be a group; use Scene::with_soft_mask"));
            return (add(self), None);
        }
        if depth > DEEPEST {
            self.fail(Error::Limit(format!("groups are nested more than {DEEPEST} deep")));
            return (add(self), None);
        }
        // Effects read past the scissor, which then clips their result.
        let scissor = outer.scissor.filter(|_| style.effects.is_empty());
        let overscan = self.overscan;
        self.overscan = (overscan + style.reach().unwrap_or(0)).min(FARTHEST_REACH);
        let index = self.groups.len();
        self.groups.push(GroupNode { style, soft_mask, isolated: true, depth });
        let inner = State { group: Some(index), y_sort: None, scissor, ..outer };
        let result = self.unsorted(|scene| scene.with(inner, add));
        self.overscan = overscan;
        // `add` may have reset the scene.
        (result, (index < self.groups.len()).then_some(index))
    }

    /// Whether a span of a group might do more to what is under the group than cover it.
    fn could_change_backdrop(&self, span: &Span) -> bool {
        match self.states[span.key.state as usize].content.map(|index| &self.contents[index]) {
            None => span.key.depth_tested || span.features.contains(Features::BLENDS),
            Some(Content::Tiles(tiles)) => tiles.blend != BlendMode::Normal,
            Some(&Content::Group(index)) => self.groups[index].style.blend != GroupBlend::Normal,
            // They may change before the scene is drawn.
            Some(Content::Retained(_) | Content::SortedRetained { .. } | Content::Buffer(_)) => true,
        }
    }
}

//! How a group is shown.

use std::fmt;
use std::sync::Arc;

use super::mask::Mask;
use crate::Result;
use crate::draw::effects::{Chain, Effect};
use crate::gpu::{Frame, Image};

/// The farthest that effects are given room to draw outside a group's contents, or to read outside the target.
pub(crate) const FARTHEST_REACH: u32 = 1024;

/// How a group's picture combines with what is under it: the blend modes of CSS, by the formulas of the W3C's
/// Compositing and Blending Level 1.
///
/// Only `Normal`, `Add`, `Multiply`, `Darken`, `Lighten` and `Difference` keep colours that are brighter than white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "mix-blend-mode")]
pub enum GroupBlend {
    /// It covers it, as far as it is opaque.
    #[default]
    Normal,
    /// The product of the two, which darkens.
    Multiply,
    /// The inverse of the product of their inverses, which lightens.
    Screen,
    /// Multiplies where the backdrop is dark, and screens where it is light.
    Overlay,
    /// The darker of the two, in each channel.
    Darken,
    /// The lighter of the two, in each channel.
    Lighten,
    /// Brightens the backdrop by dividing it by the group's inverse.
    ColorDodge,
    /// Darkens the backdrop by dividing its inverse by the group.
    ColorBurn,
    /// Multiplies where the group is dark, and screens where it is light.
    HardLight,
    /// A gentler `HardLight`.
    SoftLight,
    /// The distance between the two, in each channel.
    Difference,
    /// A gentler `Difference`.
    Exclusion,
    /// The group's hue, with the backdrop's saturation and luminosity.
    Hue,
    /// The group's saturation, with the backdrop's hue and luminosity.
    Saturation,
    /// The group's hue and saturation, with the backdrop's luminosity.
    Color,
    /// The group's luminosity, with the backdrop's hue and saturation.
    Luminosity,
    /// The sum of the two, as CSS's `plus-lighter` is.
    Add,
}

impl GroupBlend {
    /// Whether a shader must see what is under the group. The blend unit does the others alone.
    pub(crate) fn reads_backdrop(self) -> bool {
        !matches!(self, Self::Normal | Self::Add)
    }
}

/// The effects of a group, in order.
pub(crate) type Effects = Arc<[Arc<dyn Effect + Send + Sync>]>;

/// How [`Scene::with_group`](crate::draw::Scene::with_group) shows its contents. The effects come first, then the
/// opacity, and then the blend mode. Clones share the effects.
#[derive(Clone)]
#[must_use = "a group is drawn only once it is given to a Scene"]
#[doc(alias("saveLayer", "CanvasGroup"))]
pub struct Group {
    pub(crate) opacity: f32,
    pub(crate) blend: GroupBlend,
    pub(super) layer: Option<i32>,
    pub(crate) effects: Effects,
    pub(super) margin: Option<f32>,
}

impl Default for Group {
    fn default() -> Self {
        Self { opacity: 1.0, blend: GroupBlend::Normal, layer: None, effects: Effects::default(), margin: None }
    }
}

impl Group {
    /// An opaque group that blends normally, and has no effects.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fades it as a whole, from 1 to 0. Its ids stay until it reaches 0, where it is not drawn at all.
    pub fn opacity(self, opacity: f32) -> Self {
        // Written so that NaN is 0.
        Self { opacity: if opacity > 0.0 { opacity.min(1.0) } else { 0.0 }, ..self }
    }

    /// How it combines with what is under it.
    pub fn blend(self, blend: GroupBlend) -> Self {
        Self { blend, ..self }
    }

    /// Its place in the order, as in [`Sprite::layer`](crate::draw::Sprite::layer). The default is the highest layer of
    /// its contents.
    pub fn layer(self, layer: i32) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Passes its picture through `effect`, after any earlier ones. Its ids stay where its contents are.
    ///
    /// The effect works on the contents' bounds, widened by its [reach](Effect::reach). One that states none gets all
    /// of the target, or of the scissor, unless the group has a [`margin`](Self::margin).
    pub fn effect(self, effect: impl Effect + Send + Sync + 'static) -> Self {
        let added: Arc<dyn Effect + Send + Sync> = Arc::new(effect);
        Self { effects: self.effects.iter().cloned().chain([added]).collect(), ..self }
    }

    /// Like [`effect`](Self::effect), for a closure that does what [`Effect::record`] does. It suits an effect that
    /// borrows, such as [`Trails::after`](crate::draw::effects::Trails::after) returns.
    pub fn effect_with(
        self,
        record: impl Fn(&mut Frame<'_>, &mut Chain, &Image, &Image) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.effect(ClosureEffect(record))
    }

    /// Gives its effects exactly its contents' bounds and so many pixels on each side, whatever reach they state.
    pub fn margin(self, pixels: f32) -> Self {
        Self { margin: Some(pixels.max(0.0)), ..self }
    }

    /// How far its effects draw outside its contents, in pixels. `None` is anywhere.
    pub(crate) fn reach(&self) -> Option<u32> {
        let reach: f32 = match self.margin {
            Some(margin) if !self.effects.is_empty() => margin,
            _ => self.effects.iter().map(|effect| Some(effect.reach()?.max(0.0))).sum::<Option<f32>>()?,
        };
        Some((reach.ceil() as u32).min(FARTHEST_REACH))
    }

    /// Whether its effects give the same picture in an image that is larger than they need.
    pub(crate) fn takes_any_size(&self) -> bool {
        self.effects.iter().all(|effect| effect.reach().is_some())
    }

    /// Whether it shows its contents' picture as it is.
    pub(super) fn is_plain(&self) -> bool {
        self.opacity == 1.0 && self.blend == GroupBlend::Normal && self.effects.is_empty()
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group")
            .field("opacity", &self.opacity)
            .field("blend", &self.blend)
            .field("layer", &self.layer)
            .field("effects", &self.effects.len())
            .field("margin", &self.margin)
            .finish()
    }
}

struct ClosureEffect<F>(F);

impl<F: Fn(&mut Frame<'_>, &mut Chain, &Image, &Image) -> Result<()>> Effect for ClosureEffect<F> {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        self.0(frame, chain, source, target)
    }
}

/// One group of a scene. Its contents are the spans whose state names it.
#[derive(Clone, Debug)]
pub(crate) struct GroupNode {
    pub style: Group,
    /// The side that stays visible, and the index of the group that holds the shape.
    pub soft_mask: Option<(Mask, usize)>,
    /// Whether it is drawn offscreen. If not, its contents give the same picture when drawn in its place.
    pub isolated: bool,
    /// How many groups enclose its contents, itself included.
    pub depth: u8,
}

//! Classes tiles by what it takes to draw them, so that each goes to the cheapest pipeline that can.

use crate::draw::sprite::Features;

bitflags::bitflags! {
    /// What it takes to draw a sprite, or all the sprites of a tile.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(in crate::draw::compositor) struct Class: u16 {
        const SCALED = 1;
        const LINEAR = 2 | Self::SCALED.bits();
        /// Its texels are not in the gather atlas.
        const SAMPLED = 4 | Self::LINEAR.bits();
        const BOXES = 8 | Self::SCALED.bits();
        const BLENDS = 16;
        const FINISHES = 32;
        const PALETTES = 64 | Self::FINISHES.bits();
        /// A blit does not know where on its sprite a pixel is.
        const GRADIENTS = 128 | Self::FINISHES.bits() | Self::SCALED.bits();
        /// It has a texture in the atlas, or one that is sampled.
        const ATLAS = 256;
        /// It has a standalone texture that is gathered.
        const STANDALONES = 512;
        /// That texture repeats within it.
        const WRAPS = 1024 | Self::SCALED.bits();
    }
}

/// The `FETCH` of shaders/compositor/software/composite.comp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fetch {
    Blits,
    Nearest,
    Linear,
    Sampled,
    None,
}

impl Class {
    /// That of a finish with these features.
    pub(super) fn of_finish(features: Features) -> Self {
        let class_if = |feature: Features, class: Self| if features.contains(feature) { class } else { Self::FINISHES };
        class_if(Features::PALETTE_SWAPS, Self::PALETTES) | class_if(Features::GRADIENT_FILLS, Self::GRADIENTS)
    }

    pub(super) fn fetch(self) -> Fetch {
        match self {
            _ if !self.intersects(Self::ATLAS | Self::STANDALONES) => Fetch::None,
            _ if self.contains(Self::SAMPLED) => Fetch::Sampled,
            _ if self.contains(Self::LINEAR) => Fetch::Linear,
            _ if self.contains(Self::SCALED) => Fetch::Nearest,
            _ => Fetch::Blits,
        }
    }

    /// The `SOURCES` of the shader.
    pub(super) fn sources(self) -> u32 {
        let bit = |class: Self, bit: u32| if self.contains(class) { bit } else { 0 };
        bit(Self::ATLAS, 1) | bit(Self::STANDALONES, 2) | bit(Self::WRAPS, 4)
    }

    /// The features of its pipeline, among sprites that have `present` in all.
    pub(super) fn features(self, present: Features) -> Features {
        // Each variant takes a tenth of a second to compile, so the slower ones are not told apart by rotation.
        let of_fetch = match self.fetch() {
            Fetch::Blits => Features::empty(),
            Fetch::Nearest | Fetch::None => present & Features::ROTATED,
            Fetch::Linear => Features::ROTATED | (present & (Features::NEAREST | Features::SHARP_FILTER)),
            Fetch::Sampled => Features::ROTATED | (present - Features::REPEATS),
        };
        let mut features = of_fetch | (present & (Features::TINTED | Features::TARGET_IS_LIGHT));
        if self.fetch() != Fetch::Sampled {
            // The shader decodes gathered texels itself, which is quicker since they are bytes.
            features.set(Features::TEXELS_ARE_LIGHT, present.contains(Features::TARGET_IS_LIGHT));
        }
        features.set(Features::BOXES, self.contains(Self::BOXES));
        features.set(Features::BLENDS, self.contains(Self::BLENDS));
        features.set(Features::FINISHED_SPRITES, self.contains(Self::FINISHES));
        features.set(Features::PALETTE_SWAPS, self.contains(Self::PALETTES));
        features.set(Features::GRADIENT_FILLS, self.contains(Self::GRADIENTS));
        for (feature, class) in
            [(Features::ERASES_OR_SUBTRACTS, Self::BLENDS), (Features::LONG_GRADIENTS, Self::GRADIENTS)]
        {
            features.set(feature, present.contains(feature) && self.contains(class));
        }
        features
    }
}

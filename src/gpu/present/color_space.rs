//! What the numbers in a window's images mean.

use ash::vk;

use crate::gpu::format::Format;

/// How a window shows light. One that it lacks falls back to the other HDR space, and then to `Srgb`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorSpace {
    /// White is the brightest that there is. Every window has it.
    #[default]
    Srgb,
    /// Half floats of linear light, which may be brighter than white and outside sRGB's gamut.
    ScRgb,
    /// Ten bits of BT.2020 primaries on the PQ curve, up to 10,000 nits.
    Hdr10,
}

impl ColorSpace {
    const ALL: [Self; 3] = [Self::Srgb, Self::ScRgb, Self::Hdr10];

    pub(super) fn raw(self) -> vk::ColorSpaceKHR {
        match self {
            Self::Srgb => vk::ColorSpaceKHR::SRGB_NONLINEAR,
            Self::ScRgb => vk::ColorSpaceKHR::EXTENDED_SRGB_LINEAR_EXT,
            Self::Hdr10 => vk::ColorSpaceKHR::HDR10_ST2084_EXT,
        }
    }

    /// The formats that can carry it, the best first. For sRGB those are the ones that take its encoded values as they are.
    pub(super) fn formats(self) -> &'static [Format] {
        match self {
            Self::Srgb => &[Format::Bgra8, Format::Rgba8, Format::Bgra8Srgb, Format::Rgba8Srgb, Format::Rgb10A2],
            Self::ScRgb => &[Format::Rgba16Float],
            Self::Hdr10 => &[Format::Rgb10A2, Format::Rgba16Float],
        }
    }

    /// Each colour space that a surface has, in the order of the enum, with its best format.
    pub(super) fn offered(is_offered: impl Fn(Self, Format) -> bool) -> Vec<(Self, Format)> {
        let with_format =
            |space: Self| Some((space, *space.formats().iter().find(|&&format| is_offered(space, format))?));
        Self::ALL.into_iter().filter_map(with_format).collect()
    }

    /// The nearest to it among those [`offered`](Self::offered).
    pub(super) fn nearest(self, offered: &[(Self, Format)]) -> Option<(Self, Format)> {
        let exact = offered.iter().find(|(space, _)| *space == self);
        exact.or(offered.last().filter(|_| self != Self::Srgb)).copied()
    }
}

#[cfg(test)]
mod tests {
    use ColorSpace::{Hdr10, ScRgb, Srgb};

    use super::*;

    fn choice(wanted: ColorSpace, surface: &[(ColorSpace, Format)]) -> Option<(ColorSpace, Format)> {
        wanted.nearest(&ColorSpace::offered(|space, format| surface.contains(&(space, format))))
    }

    #[test]
    fn hdr_is_chosen_only_when_asked_for_and_falls_back_to_the_other_kind_and_then_to_srgb() {
        let [srgb, scrgb, hdr10] = [(Srgb, Format::Bgra8), (ScRgb, Format::Rgba16Float), (Hdr10, Format::Rgb10A2)];
        let all = [hdr10, (Hdr10, Format::Rgba16Float), scrgb, (Srgb, Format::Bgra8Srgb), srgb];
        assert_eq!([Srgb, ScRgb, Hdr10].map(|wanted| choice(wanted, &all)), [srgb, scrgb, hdr10].map(Some));
        assert_eq!(choice(ScRgb, &[srgb, hdr10]), Some(hdr10));
        assert_eq!(choice(Hdr10, &[srgb, scrgb]), Some(scrgb));
        assert_eq!(choice(Hdr10, &[srgb, (Hdr10, Format::Rgba8)]), Some(srgb));
        assert_eq!(choice(Srgb, &[hdr10]), None);
    }
}

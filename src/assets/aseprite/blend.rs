//! Aseprite's blend modes, on straight alpha and with its rounding.

pub use aseprite_loader::binary::blend_mode::BlendMode;
use glam::DVec3;

const FULL: i32 = 255;

type Rgba = [i32; 4];

/// The mode that an exported sheet calls `name`.
pub fn blend_mode_named(name: &str) -> Option<BlendMode> {
    const NAMES: &str = "normal multiply screen overlay darken lighten color_dodge color_burn hard_light soft_light \
        difference exclusion hsl_hue hsl_saturation hsl_color hsl_luminosity addition subtract divide";
    NAMES.split(' ').zip(0..).find(|(known, _)| *known == name).map(|(_, number): (_, u16)| number.into())
}

/// The product of two values that count 255 as one.
#[inline]
pub fn multiply(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// `source` laid on `backdrop`.
#[inline]
pub fn blend(mode: BlendMode, backdrop: [u8; 4], source: [u8; 4], opacity: u8) -> [u8; 4] {
    if source[3] == 0 {
        return backdrop;
    }
    let backdrop = backdrop.map(i32::from);
    let mut source = source.map(i32::from);
    source[3] = multiply(source[3], opacity.into());
    let plain = over(backdrop, source);
    if mode == BlendMode::Normal || backdrop[3] == 0 {
        return plain.map(|value| value as u8);
    }
    // The mode counts only as far as there is a backdrop to blend with.
    let blended = over(backdrop, mixed(mode, backdrop, source));
    let first = toward(plain, blended, backdrop[3]);
    toward(first, blended, multiply(backdrop[3], source[3])).map(|value| value as u8)
}

#[inline]
fn over(backdrop: Rgba, source: Rgba) -> Rgba {
    if backdrop[3] == 0 || source[3] == FULL {
        return source;
    }
    let alpha = source[3] + backdrop[3] - multiply(backdrop[3], source[3]);
    let [r, g, b] = [0, 1, 2].map(|at| backdrop[at] + (source[at] - backdrop[at]) * source[3] / alpha);
    [r, g, b, alpha]
}

fn toward(from: Rgba, to: Rgba, share: i32) -> Rgba {
    std::array::from_fn(|at| from[at] + multiply(to[at] - from[at], share))
}

/// The mode's colour, with the source's alpha.
fn mixed(mode: BlendMode, backdrop: Rgba, source: Rgba) -> Rgba {
    let unit = |[r, g, b, _]: Rgba| DVec3::new(r.into(), g.into(), b.into()) / 255.0;
    let under = unit(backdrop);
    let upper = unit(source);
    let color = match mode {
        BlendMode::Hue => with_luminosity(with_saturation(upper, saturation(under)), luminosity(under)),
        BlendMode::Saturation => with_luminosity(with_saturation(under, saturation(upper)), luminosity(under)),
        BlendMode::Color => with_luminosity(upper, luminosity(under)),
        BlendMode::Luminosity => with_luminosity(under, luminosity(upper)),
        _ => {
            let [r, g, b] = [0, 1, 2].map(|at| separable(mode, backdrop[at], source[at]));
            return [r, g, b, source[3]];
        }
    };
    (color * 255.0).as_ivec3().extend(source[3]).to_array()
}

fn separable(mode: BlendMode, under: i32, upper: i32) -> i32 {
    let screen = |a: i32, b: i32| a + b - multiply(a, b);
    let hard_light = |a: i32, b: i32| if b < 128 { multiply(a, 2 * b) } else { screen(a, 2 * b - FULL) };
    let divide = |a: i32, b: i32| match a {
        0 => 0,
        _ if a >= b => FULL,
        _ => (a * FULL + b / 2) / b,
    };
    match mode {
        BlendMode::Multiply => multiply(under, upper),
        BlendMode::Screen => screen(under, upper),
        BlendMode::Overlay => hard_light(upper, under),
        BlendMode::Darken => under.min(upper),
        BlendMode::Lighten => under.max(upper),
        BlendMode::ColorDodge => divide(under, FULL - upper),
        BlendMode::ColorBurn => FULL - divide(FULL - under, upper),
        BlendMode::HardLight => hard_light(under, upper),
        BlendMode::SoftLight => (soft_light(f64::from(under) / 255.0, f64::from(upper) / 255.0) * 255.0).round() as i32,
        BlendMode::Difference => (under - upper).abs(),
        BlendMode::Exclusion => under + upper - 2 * multiply(under, upper),
        BlendMode::Addition => (under + upper).min(FULL),
        BlendMode::Subtract => (under - upper).max(0),
        BlendMode::Divide => divide(under, upper),
        _ => upper,
    }
}

// The rest is as the W3C's Compositing and Blending defines it.

fn soft_light(under: f64, upper: f64) -> f64 {
    let brightest = if under <= 0.25 { ((16.0 * under - 12.0) * under + 4.0) * under } else { under.sqrt() };
    let reach = if upper <= 0.5 { under * (1.0 - under) } else { brightest - under };
    under + (2.0 * upper - 1.0) * reach
}

fn luminosity(color: DVec3) -> f64 {
    color.dot(DVec3::new(0.3, 0.59, 0.11))
}

fn saturation(color: DVec3) -> f64 {
    color.max_element() - color.min_element()
}

fn with_saturation(color: DVec3, wanted: f64) -> DVec3 {
    match saturation(color) {
        0.0 => DVec3::ZERO,
        range => (color - color.min_element()) * wanted / range,
    }
}

fn with_luminosity(color: DVec3, wanted: f64) -> DVec3 {
    let mut color = color + (wanted - luminosity(color));
    let middle = luminosity(color);
    let least = color.min_element();
    let greatest = color.max_element();
    if least < 0.0 {
        color = middle + (color - middle) * middle / (middle - least);
    }
    if greatest > 1.0 {
        color = middle + (color - middle) * (1.0 - middle) / (greatest - middle);
    }
    color
}

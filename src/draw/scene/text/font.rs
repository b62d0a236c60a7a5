//! Fonts, and the faces that stand in for glyphs that they lack.

use std::fmt;
use std::sync::{Arc, LazyLock};

use cosmic_text::fontdb::{self, Database, FaceInfo, Source};
use parking_lot::{Mutex, MutexGuard};

use super::installed::INSTALLED;
use super::layout::Shaper;
use crate::{Error, Result};

/// One face of a TrueType or OpenType font. Cloning is cheap, and it needs no device.
///
/// A character that it lacks is taken from its [fallbacks](Self::with_fallback), then from the built-in DejaVu Sans,
/// and last from the fonts installed on the machine.
#[derive(Clone)]
pub struct Font(Arc<Inner>);

struct Inner {
    faces: Vec<FaceInfo>,
    shaper: Mutex<Shaper>,
}

fn first_face(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<FaceInfo> {
    let mut fonts = Database::new();
    let id = *fonts.load_font_source(Source::Binary(Arc::new(bytes))).first()?;
    cosmic_text::Font::new(&fonts, id, fontdb::Weight::NORMAL)?;
    fonts.face(id).cloned()
}

impl Font {
    fn new(faces: Vec<FaceInfo>) -> Self {
        let shaper = Mutex::new(Shaper::new(faces.iter().cloned().chain(first_face(dejavu::sans::regular()))));
        Self(Arc::new(Inner { faces, shaper }))
    }

    /// The built-in DejaVu Sans, which covers Latin, Greek, Cyrillic, Armenian, Georgian, Hebrew and Arabic.
    pub fn sans() -> Self {
        static SANS: LazyLock<Font> = LazyLock::new(|| Font::new(Vec::new()));
        SANS.clone()
    }

    /// The built-in DejaVu Sans Bold.
    pub fn sans_bold() -> Self {
        static BOLD: LazyLock<Font> =
            LazyLock::new(|| Font::new(first_face(dejavu::sans::bold()).into_iter().collect()));
        BOLD.clone()
    }

    /// The font in the bytes of a `.ttf` or `.otf` file, or the first in a `.ttc`. Errors call it `name`.
    pub fn from_bytes(
        name: impl AsRef<std::path::Path>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        let problem = match bytes.as_ref() {
            [b'w', b'O', b'F', ..] => "is a WOFF font, which is not supported; use its .ttf or .otf file",
            _ => "is not a whole TrueType or OpenType font; use a .ttf, .otf or .ttc file",
        };
        first_face(bytes).map(|face| Self::new(vec![face])).ok_or_else(|| Error::file(name, problem))
    }

    /// The regular or the bold face of a family that is installed on this machine, if it is.
    pub fn installed(family: &str, bold: bool) -> Option<Self> {
        let weight = if bold { fontdb::Weight::BOLD } else { fontdb::Weight::NORMAL };
        let query = fontdb::Query { families: &[fontdb::Family::Name(family)], weight, ..Default::default() };
        Some(Self::new(vec![INSTALLED.face(INSTALLED.query(&query)?)?.clone()]))
    }

    /// This font, taking from `fallback` the characters that it lacks. Ship one for each script that a game shows, and
    /// its text is the same on every machine.
    #[must_use]
    pub fn with_fallback(&self, fallback: &Self) -> Self {
        let own = |font: &Self| match &font.0.faces[..] {
            [] => first_face(dejavu::sans::regular()).into_iter().collect(),
            faces => faces.to_vec(),
        };
        Self::new([own(self), own(fallback)].concat())
    }

    pub(super) fn shaper(&self) -> MutexGuard<'_, Shaper> {
        self.0.shaper.lock()
    }
}

impl Default for Font {
    fn default() -> Self {
        Self::sans()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({})", self.0.faces.first().map_or("DejaVuSans", |face| &face.post_script_name))
    }
}

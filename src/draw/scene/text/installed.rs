//! The fonts that are installed on this machine.

use std::sync::{Arc, LazyLock};

use cosmic_text::fontdb::{Database, FaceInfo, Weight};

use super::face::{Face, SANS, first_face};

/// Scanned once, and only when a character or a family calls for it.
pub(super) static INSTALLED: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

/// A face that stands for them all, and prefers those near this weight. What none has is DejaVu's empty box.
pub(super) fn any_installed(weight: Weight) -> &'static Arc<Face> {
    static REGULAR: LazyLock<Arc<Face>> = LazyLock::new(|| all_as_one(Weight::NORMAL));
    static BOLD: LazyLock<Arc<Face>> = LazyLock::new(|| all_as_one(Weight::BOLD));
    if weight < Weight::SEMIBOLD { &REGULAR } else { &BOLD }
}

fn all_as_one(weight: Weight) -> Arc<Face> {
    // By name, so that the choice does not depend on the order of a directory. The shaper tries emoji fonts first.
    let mut faces: Vec<FaceInfo> = INSTALLED.faces().cloned().collect();
    faces.sort_by_key(|face| (!face.post_script_name.contains("Sans"), face.post_script_name.clone()));
    let all = first_face(dejavu::sans::regular()).and_then(|first| Face::with_stand_ins(first, faces, weight));
    all.unwrap_or_else(|| SANS.clone())
}

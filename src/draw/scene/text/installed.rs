//! The fonts that are installed on this machine.

use std::sync::LazyLock;

use cosmic_text::fontdb::Database;

/// Scanned once, and only when a character or a family calls for it.
pub(super) static INSTALLED: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

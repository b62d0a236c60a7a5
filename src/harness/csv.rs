//! A report as a table for spreadsheets and data frames.

use std::io::{self, Write};
use std::path::Path;

use super::{PassRecord, Report};
use crate::Result;
use crate::assets::output;

const HEADINGS: [&str; 9] =
    ["scene", "variant", "frame", "pass", "gpu_ms", "cpu_ms", "frame_wall_ms", "frame_cpu_ms", "frame_gpu_ms"];

impl Report {
    /// Writes CSV with a row for each frame and top-level pass. A missing time is an empty cell.
    pub fn save_csv(&self, path: impl AsRef<Path>) -> Result<()> {
        output::write(path.as_ref(), |out| self.write_csv(out))
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let passes = self.scenes.iter().flat_map(|scene| &scene.frames).flat_map(|frame| &frame.passes);
        if !passes.map(|pass| &pass.name).all(|name| name.is_ascii())
            || !self.scenes.iter().all(|scene| scene.label().is_ascii())
        {
            // Without this mark, Excel reads UTF-8 in the system's code page.
            out.write_all("\u{feff}".as_bytes())?;
        }
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(HEADINGS)?;
        let no_pass = [PassRecord::default()];
        for scene in &self.scenes {
            let name = as_text(&scene.name);
            let variant = as_text(scene.variant.as_deref().unwrap_or_default());
            for (number, frame) in (1u64..).zip(&scene.frames) {
                for pass in if frame.passes.is_empty() { &no_pass[..] } else { &frame.passes } {
                    let times = [pass.gpu_ms, pass.cpu_ms, Some(frame.wall_ms), frame.cpu_ms, frame.gpu_ms];
                    let times = times.map(|time| time.map_or_else(String::new, |ms| format!("{ms:.6}")));
                    let names = [name.clone(), variant.clone(), number.to_string(), as_text(&pass.name)];
                    writer.write_record(names.iter().chain(&times))?;
                }
            }
        }
        writer.flush()
    }
}

/// `name`, with an apostrophe wherever a spreadsheet would otherwise run it, or turn it into a number or a date.
fn as_text(name: &str) -> String {
    let numeric = name.contains(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_digit() || " .,:/-+%$()eE".contains(c));
    let boolean = ["true", "false"].iter().any(|word| name.trim().eq_ignore_ascii_case(word));
    // Where the list separator is a semicolon or a tab, each piece of the name starts a cell of its own.
    let pieces = name.split_inclusive([';', '\t', '\r', '\n']).enumerate().map(|(index, piece)| {
        let formula = piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        let guard = formula || index == 0 && (numeric || boolean || piece.starts_with(['\t', '\r', '\n']));
        if guard { format!("'{piece}") } else { piece.to_owned() }
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn only_names_that_a_spreadsheet_would_change_are_guarded() {
        for name in ["=1+1", "+a", "-a", "@SUM(A1)", "  =a", "007", "1e5", "1-2", "3/4", "TRUE"] {
            assert_eq!(as_text(name), format!("'{name}"));
        }
        assert_eq!(as_text("a;=b\t@c"), "a;'=b\t'@c");
        for name in ["", "sprites", "./art/01.png", "blur, 2", "a=b", "e"] {
            assert_eq!(as_text(name), name);
        }
    }
}

//! A report as text for a terminal.

use std::fmt;

use super::series::group;
use super::text::{STATISTICS, columns, indented, ms, printable};
use super::{Report, SceneRecord};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", printable(&self.device.name), printable(&self.circumstances()))?;
        for scene in &self.scenes {
            write!(f, "\n{scene}")?;
        }
        if self.scenes.len() > 1 {
            writeln!(f, "\nMedians")?;
            let heading = ["ms", "wall", "CPU", "GPU", "fps", "growth"];
            let rows = self.overview().into_iter().map(|(scene, cells)| [vec![scene.label()], cells].concat());
            let heading = heading[..if self.sweeps().is_empty() { 5 } else { 6 }].iter().map(|&word| word.into());
            columns(f, &[heading.collect()].into_iter().chain(rows).collect::<Vec<_>>(), |column| column == 0)?;
        }
        let warnings = self.warnings().into_iter().map(|warning| format!("Warning: {}", printable(&warning)));
        let closing: Vec<_> = self.capacities.iter().map(ToString::to_string).chain(warnings).collect();
        if closing.is_empty() { Ok(()) } else { writeln!(f, "\n{}", closing.join("\n")) }
    }
}

impl fmt::Display for SceneRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", printable(&self.label()), printable(&self.conditions()))?;
        let mut rows = vec![["ms", ""].into_iter().chain(STATISTICS).map(String::from).collect::<Vec<_>>()];
        for clocks in self.series().chunk_by(|a, b| a.path == b.path) {
            for (index, series) in clocks.iter().enumerate() {
                let name = if index == 0 { indented(&series.path) } else { String::new() };
                let cells = [name, series.clock.to_string()].into_iter().chain(series.cells());
                rows.push(cells.chain([series.coverage(self)]).collect());
            }
        }
        columns(f, &rows, |column| !(2..7).contains(&column))?;
        columns(f, &self.statistics(), |column| column == 0)?;
        let facts: Vec<_> = self.facts().into_iter().map(|(name, text)| vec![format!("{name}:"), text]).collect();
        columns(f, &facts, |_| true)
    }
}

impl Report {
    /// The runs of each scene that ran in several variants.
    pub(super) fn sweeps(&self) -> Vec<Vec<&SceneRecord>> {
        let varied = self.scenes.iter().filter(|scene| scene.variant.is_some());
        group(varied, |scene| scene.name.clone())
            .into_iter()
            .map(|(_, runs)| runs)
            .filter(|runs| runs.len() > 1)
            .collect()
    }

    /// Each scene's median wall, CPU and GPU time, its frame rate and, in a sweep, its cost against the first run's.
    pub(super) fn overview(&self) -> Vec<(&SceneRecord, Vec<String>)> {
        let sweeps = self.sweeps();
        let row = |scene: &SceneRecord| {
            let median = |series: &super::Series| series.summary().map_or("missing".into(), |found| ms(found.median));
            let mut cells: Vec<_> = scene.series()[..3].iter().map(median).collect();
            let wall = scene.wall().map(|summary| summary.median);
            cells.push(wall.map_or_else(String::new, |wall| format!("{:.1}", 1000.0 / wall)));
            let first = sweeps.iter().find(|runs| runs[0].name == scene.name).and_then(|runs| runs[0].wall());
            cells.extend(wall.zip(first).map(|(wall, first)| format!("{:.2}x", wall / first.median)));
            cells
        };
        self.scenes.iter().map(|scene| (scene, row(scene))).collect()
    }
}

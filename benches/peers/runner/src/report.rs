//! The results on one driver, as Markdown.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use crate::peers::{Api, PEERS, Peer};

/// One peer's line of output, in milliseconds.
#[derive(Clone, Copy)]
pub struct Times {
    pub frame: f64,
    pub slow_frame: f64,
    pub submit: f64,
}

impl Times {
    pub fn parse(line: &str) -> Option<Self> {
        let numbers: Vec<f64> = line.split_whitespace().rev().take(3).map_while(|word| word.parse().ok()).collect();
        let [submit, slow_frame, frame] = numbers.try_into().ok()?;
        Some(Self { frame, slow_frame, submit })
    }
}

type Figure = fn(&Times) -> f64;

/// What one peer did on one scene.
#[derive(Default)]
pub struct Cell {
    pub rounds: Vec<Times>,
    pub failure: Option<String>,
    /// How its picture differs from the first peer's.
    pub difference: Option<String>,
}

#[derive(Default)]
pub struct Report {
    pub peers: Vec<Peer>,
    pub scenes: Vec<String>,
    /// As the peers name them.
    pub devices: BTreeSet<String>,
    cells: HashMap<(&'static str, String), Cell>,
}

impl Report {
    pub fn new(peers: Vec<Peer>, scenes: Vec<String>) -> Self {
        Self { peers, scenes, ..Self::default() }
    }

    pub fn cell(&mut self, peer: &Peer, scene: &str) -> &mut Cell {
        self.cells.entry((peer.name, scene.into())).or_default()
    }

    pub fn has_failures(&self) -> bool {
        self.cells.values().any(|cell| cell.failure.is_some())
    }

    fn get(&self, peer: &Peer, scene: &str) -> Option<&Cell> {
        self.cells.get(&(peer.name, scene.into()))
    }

    fn failure(&self, peer: &Peer, scene: &str) -> Option<&String> {
        self.get(peer, scene)?.failure.as_ref()
    }

    /// The median over the rounds.
    fn median(&self, peer: &Peer, scene: &str, figure: Figure) -> Option<f64> {
        let cell = self.get(peer, scene).filter(|cell| cell.failure.is_none())?;
        let mut values: Vec<f64> = cell.rounds.iter().map(figure).collect();
        values.sort_by(f64::total_cmp);
        Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
    }

    /// The best figure of the Vulkan peers that do the same job, over ours. A star says that one of them failed.
    fn ratio(&self, ours: &Peer, scene: &str, figure: Figure) -> Option<String> {
        let is_rival =
            |peer: &&Peer| !peer.is_ours() && peer.api == Api::Vulkan && peer.writes_ids() == ours.writes_ids();
        let mut rivals = self.peers.iter().filter(is_rival);
        let best = rivals.clone().filter_map(|peer| self.median(peer, scene, figure)).reduce(f64::min)?;
        let star = if rivals.any(|peer| self.failure(peer, scene).is_some()) { "\\*" } else { "" };
        Some(format!("{:.2}×{star}", best / self.median(ours, scene, figure)?))
    }

    fn cost_of_ids(&self, peer: &Peer, scene: &str) -> Option<String> {
        let plain = PEERS.iter().find(|plain| Some(plain.name) == peer.name.strip_suffix("-ids"))?;
        let [with, without] = [peer, plain].map(|peer| self.median(peer, scene, |times| times.frame));
        Some(format!("{:+.0}%", (with? / without? - 1.0) * 100.0))
    }

    /// A row for each peer of which `text` has something to say; nothing if there is none.
    fn table(&self, title: &str, text: impl Fn(&Peer, &str) -> Option<String>) -> String {
        let mut rows = String::new();
        for peer in &self.peers {
            let cells: Vec<_> = self.scenes.iter().map(|scene| text(peer, scene)).collect();
            if cells.iter().any(Option::is_some) {
                let cells: Vec<_> = cells.iter().map(|cell| cell.as_deref().unwrap_or("-")).collect();
                _ = writeln!(rows, "| {} | {} |", peer.name, cells.join(" | "));
            }
        }
        if rows.is_empty() {
            return rows;
        }
        format!("\n| {title} | {} |\n|---|{}\n{rows}", self.scenes.join(" | "), "--:|".repeat(self.scenes.len()))
    }

    pub fn markdown(&self) -> String {
        let times = |title, figure| {
            self.table(title, |peer, scene| match self.failure(peer, scene) {
                Some(_) => Some("failed".into()),
                None => self.median(peer, scene, figure).map(|ms| format!("{ms:.*}", if ms < 1.0 { 3 } else { 2 })),
            })
        };
        let ratios = |title, figure| {
            self.table(title, |peer, scene| peer.is_ours().then(|| self.ratio(peer, scene, figure)).flatten())
        };
        let mut text: String = self.devices.iter().map(|device| format!("\nDevice: {device}\n")).collect();
        text += &times("Median frame, ms", |times| times.frame);
        text += &ratios("Fastest Vulkan peer / ours", |times| times.frame);
        text += &self.table("Cost of ids", |peer, scene| self.cost_of_ids(peer, scene));
        text += &times("95th percentile, ms", |times| times.slow_frame);
        text += &times("CPU to submit, ms", |times| times.submit);
        text += &ratios("CPU: least of a Vulkan peer / ours", |times| times.submit);
        text += &self.table("Picture: mean difference, share over 8 levels", |peer, scene| {
            self.get(peer, scene)?.difference.clone()
        });
        if self.has_failures() {
            text += "\nFailures (a ratio with a star lacks one of these peers):\n\n";
        }
        for peer in &self.peers {
            for scene in &self.scenes {
                if let Some(reason) = self.failure(peer, scene) {
                    _ = writeln!(text, "- {} on {scene}: {reason}", peer.name);
                }
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A peer with no rounds has failed.
    fn markdown(results: &[(&str, &[f64])]) -> String {
        let mut report = Report::new(PEERS.into(), vec!["game".into()]);
        for (name, frames) in results {
            let cell = report.cell(PEERS.iter().find(|peer| peer.name == *name).unwrap(), "game");
            cell.rounds.extend(frames.iter().map(|frame| Times::parse(&format!("{name} game {frame} 99 1")).unwrap()));
            cell.failure = frames.is_empty().then(|| "no device".into());
        }
        report.markdown()
    }

    #[test]
    fn a_ratio_is_against_the_fastest_vulkan_peer_that_does_the_same_job() {
        let text = markdown(&[
            ("ashglow", &[2.0, 50.0, 1.0]),
            ("ashglow-ids", &[3.0]),
            ("wgpu", &[12.0]),
            ("wgpu-pull", &[9.0, 11.0]),
            ("wgpu-ids", &[21.0]),
            ("macroquad", &[4.0]),
        ]);
        assert!(text.contains("| ashglow | 5.00× |\n| ashglow-ids | 7.00× |"), "{text}");
        assert!(text.contains("| ashglow-ids | +50% |\n| wgpu-ids | +75% |"), "{text}");
    }

    #[test]
    fn a_failure_shows_in_the_times_the_ratio_and_the_list() {
        let text = markdown(&[("ashglow", &[2.0]), ("wgpu", &[12.0]), ("bevy", &[])]);
        for expected in ["| bevy | failed |", "| ashglow | 6.00×\\* |", "- bevy on game: no device"] {
            assert!(text.contains(expected), "{text}");
        }
    }
}

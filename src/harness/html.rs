//! A report as one web page that needs no other file, no network and no script.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::{self, Curve};
use super::text::{STATISTICS, ms};
use super::{Clock, Report, SceneRecord, Series};
use crate::Result;
use crate::assets::output;

/// How many passes get a colour of their own. The style sheet has one more, for the rest together.
const COLORS: usize = 8;

impl Report {
    /// Writes a self-contained page with each scene's picture, frame-time plot, stacked pass times and table.
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<()> {
        output::write(path.as_ref(), |out| out.write_all(page(self).into_string().as_bytes()))
    }
}

fn page(report: &Report) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { "ashglow benchmark: " (report.device.name) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    p.brand { "ashglow benchmark" time { (report.created) } }
                    h1 { (report.device.name) }
                    p.quiet { (report.circumstances()) }
                }
                @for warning in report.warnings() { p.warning { (warning) } }
                @for capacity in &report.capacities { p.finding { (capacity) } }
                @if report.scenes.len() > 1 { (overview(report)) }
                @for (index, scene) in report.scenes.iter().enumerate() { (section(index, scene)) }
                footer.quiet {
                    "Wall time runs from one frame's completion to the next. CPU time is the host's work on a frame, "
                    "and GPU time lies between the device's timestamps. The interval is for the median within this run."
                }
            }
        }
    }
}

fn overview(report: &Report) -> Markup {
    let wall = |scene: &SceneRecord| scene.wall().map_or(0.0, |summary| summary.median);
    let slowest = report.scenes.iter().map(wall).fold(f64::MIN_POSITIVE, f64::max);
    let sweeps = report.sweeps();
    html! {
        section {
            h2 { "Median frame" }
            div.scroll { table {
                tr {
                    th.name { "scene" } th.wide {} th { "wall ms" } th { "CPU ms" } th { "GPU ms" } th { "fps" }
                    @if !sweeps.is_empty() { th { "growth" } }
                }
                @for (index, (scene, cells)) in report.overview().into_iter().enumerate() {
                    tr.first {
                        td.name { a href={ "#scene-" (index) } { (scene.label()) } }
                        td { div.bar.wall style=(format!("width:{:.1}%", 100.0 * wall(scene) / slowest)) {} }
                        @for cell in cells { td { (cell) } }
                    }
                }
            } }
            @if !sweeps.is_empty() { div.pair { @for runs in &sweeps { (growth(runs)) } } }
        }
    }
}

/// How a scene's median times grow over its variants.
fn growth(runs: &[&SceneRecord]) -> Markup {
    let series: Vec<_> = runs.iter().map(|scene| scene.series()).collect();
    let medians = |index: usize| series.iter().map(|all| Some(all[index].summary()?.median)).collect();
    let curves: Vec<_> = (0..3).map(|index| clock_curve(series[0][index].clock, medians(index))).collect();
    let variants = runs.iter().map(|scene| scene.variant.as_deref().unwrap_or_default());
    let split: Vec<_> = variants.map(|variant| variant.split_once('=').unwrap_or(("variant", variant))).collect();
    let labels = split.iter().enumerate().map(|(index, (_, value))| (chart::place(index, runs.len()), (*value).into()));
    let labels: Vec<_> = labels.step_by(runs.len().div_ceil(8)).collect();
    chart::lines(&format!("{}: median ms by {}", runs[0].name, split[0].0), &curves, &labels)
}

fn clock_curve(clock: Clock, values: Vec<Option<f64>>) -> Curve {
    Curve { name: clock.to_string(), class: clock.to_string().to_lowercase(), values }
}

fn section(index: usize, scene: &SceneRecord) -> Markup {
    let series = scene.series();
    let frames = scene.frames.len();
    let timed = series[..3].iter().filter(|series| !series.samples.is_empty());
    let clocks: Vec<_> = timed.map(|series| clock_curve(series.clock, chart::peaks(series, frames))).collect();
    let passes = pass_curves(&series, frames);
    let labels = chart::frame_labels(frames);
    let preview = scene.picture.as_ref().and_then(|picture| picture.preview.as_ref());
    html! {
        section id={ "scene-" (index) } {
            div.lead {
                div {
                    h2 { (scene.label()) }
                    p.quiet { (scene.conditions()) }
                    div.figures {
                        @for series in &series[..3] {
                            p class=(series.clock.to_string().to_lowercase()) {
                                @match series.summary() {
                                    Some(summary) => { b { (ms(summary.median)) } " ms" }
                                    None => { b { "missing" } }
                                }
                                span { "median " (series.clock) }
                            }
                        }
                    }
                    dl { @for (name, text) in scene.facts() { dt { (name) } dd { (text) } } }
                }
                @if let Some(png) = preview {
                    img src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) }
                        alt={ "The last frame of " (scene.label()) };
                }
            }
            div.pair {
                (chart::lines("Frame time, ms by frame", &clocks, &labels))
                @if !passes.is_empty() { (chart::stack("GPU time of each pass, ms by frame", &passes, &labels)) }
            }
            (table(scene, &series))
            @if let Some((headings, rows)) = scene.statistics().split_first() {
                div.scroll { table {
                    tr { @for (index, heading) in headings.iter().enumerate() { th.name[index == 0] { (heading) } } }
                    @for row in rows {
                        tr.first { @for (index, cell) in row.iter().enumerate() { td.name[index == 0] { (cell) } } }
                    }
                } }
            }
        }
    }
}

/// The costliest top-level passes in the order in which they run, then the rest as one.
fn pass_curves(series: &[Series], frames: usize) -> Vec<Curve> {
    let top_level = |series: &&Series| series.path.len() == 1 && series.clock == Clock::Gpu;
    let passes: Vec<_> = series.iter().filter(top_level).filter(|series| !series.samples.is_empty()).collect();
    let costs: Vec<f64> = passes.iter().map(|series| series.samples.iter().sum()).collect();
    let mut ranked: Vec<_> = (0..passes.len()).collect();
    ranked.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
    let rest = ranked.split_off(COLORS.min(passes.len()));
    ranked.sort_unstable();

    let means = |&index: &usize| chart::means(passes[index], frames);
    let named = ranked.iter().enumerate().map(|(color, index)| Curve {
        name: passes[*index].path[0].clone(),
        class: format!("c{color}"),
        values: means(index),
    });
    let add = |a: Vec<Option<f64>>, b: Vec<_>| a.into_iter().zip(b).map(|(a, b)| [a, b].into_iter().sum()).collect();
    let others = rest.iter().map(means).reduce(add);
    let others = others.map(|values| Curve { name: format!("{} more", rest.len()), class: "rest".into(), values });
    named.chain(others).collect()
}

fn table(scene: &SceneRecord, series: &[Series]) -> Markup {
    html! {
        div.scroll { table {
            tr { th.name { "ms" } th.name {} @for heading in STATISTICS { th { (heading) } } }
            @for clocks in series.chunk_by(|a, b| a.path == b.path) {
                @for (index, series) in clocks.iter().enumerate() {
                    tr.first[index == 0].quiet[index > 0 && !series.path.is_empty()] {
                        td.name style=(format!("padding-left:{}em", series.path.len())) {
                            @if index == 0 { (series.path.last().map_or("frame", String::as_str)) }
                        }
                        td.name { (series.clock) " " span.quiet { (series.coverage(scene)) } }
                        @for cell in series.cells() { td { (cell) } }
                    }
                }
            }
        } }
    }
}

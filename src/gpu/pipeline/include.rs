//! Reads GLSL files and what they `#include`, and remembers which they were.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use shaderc::ResolvedInclude;

use crate::error::Result;
use crate::watch::Versions;

/// What any shader may `#include`.
const LIBRARY: [(&str, &str); 8] = [
    ("ashglow/color.glsl", include_str!("../../../shaders/include/ashglow/color.glsl")),
    ("ashglow/finish.glsl", include_str!("../../../shaders/include/ashglow/finish.glsl")),
    ("ashglow/instance.glsl", include_str!("../../../shaders/include/ashglow/instance.glsl")),
    ("ashglow/material.glsl", include_str!("../../../shaders/include/ashglow/material.glsl")),
    ("ashglow/raster.glsl", include_str!("../../../shaders/include/ashglow/raster.glsl")),
    ("ashglow/shading.glsl", include_str!("../../../shaders/include/ashglow/shading.glsl")),
    ("ashglow/sharp.glsl", include_str!("../../../shaders/include/ashglow/sharp.glsl")),
    ("ashglow/view.glsl", include_str!("../../../shaders/include/ashglow/view.glsl")),
];

const MOST_BYTES: u64 = 16 << 20;
const MOST_INCLUDES: usize = 4096;

/// The files that a shader was read from.
#[derive(Debug, Default)]
pub(super) struct Watched(Versions);

impl Watched {
    pub fn changed(&self) -> bool {
        self.0.changed(0, self.0.count())
    }

    pub fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.note(path);
        let mut bytes = Vec::new();
        if fs::File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
            return Err(io::Error::other(format!("a shader may have {} MiB at most", MOST_BYTES >> 20)));
        }
        Ok(bytes)
    }

    pub fn read_text(&mut self, path: &Path) -> io::Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.read(path)?).0.into_owned())
    }
}

/// GLSL as the compiler must have it, line for line, without its `#version`.
pub(super) fn clean(source: &str) -> Result<String, &'static str> {
    if source.contains('\0') {
        return Err("it holds a NUL byte, so it is not GLSL; save it as UTF-8, or name it .spv if it is SPIR-V");
    }
    // Code that is copied from a web page brings spaces of other kinds with it.
    let plain = |c: char| match c {
        '\r' => '\n',
        '\u{feff}' | '\u{200b}' => ' ',
        _ if !c.is_ascii() && c.is_whitespace() => ' ',
        _ => c,
    };
    let source: String = source.replace("\r\n", "\n").chars().map(plain).collect();
    let without_version = |line| match directive(line).next() {
        Some("version") => line.find('/').map_or("", |comment| &line[comment..]),
        _ => line,
    };
    Ok(source.lines().map(without_version).flat_map(|line| [line, "\n"]).collect())
}

/// The words after the `#` of a preprocessor line.
fn directive(line: &str) -> impl Iterator<Item = &str> {
    line.trim_start().strip_prefix('#').unwrap_or_default().split_whitespace()
}

/// A name that can stand in a `#line` directive.
pub(super) fn printable(name: &str) -> String {
    name.replace('\\', "/").replace(|c: char| c == '"' || c.is_control(), "?")
}

/// The includes of one compilation.
pub(super) struct Includes<'a> {
    watched: &'a mut Watched,
    /// The files being read, from the outermost. `None` is text that has no file.
    open: Vec<Option<PathBuf>>,
    /// Those that said `#pragma once`, which the compiler lacks.
    once: Vec<PathBuf>,
    count: usize,
}

impl<'a> Includes<'a> {
    pub fn new(root: Option<&Path>, watched: &'a mut Watched) -> Self {
        Self { watched, open: vec![root.map(Into::into)], once: Vec::new(), count: 0 }
    }

    /// `depth` is 1 for an include in the outermost file.
    pub fn resolve(&mut self, name: &str, depth: usize) -> Result<ResolvedInclude, String> {
        self.open.truncate(depth);
        self.count += 1;
        if self.count > MOST_INCLUDES {
            return Err(format!("there are more than {MOST_INCLUDES} includes; add #pragma once to the files"));
        }
        if let Some(&(_, content)) = LIBRARY.iter().find(|&&(known, _)| known == name) {
            self.open.push(None);
            return Ok(ResolvedInclude { resolved_name: name.into(), content: content.into() });
        }
        let Some(Some(includer)) = self.open.last() else {
            return Err(format!("ashglow has no '{name}'; only a ShaderFile can include files of your own"));
        };
        let path = includer.with_file_name(name.replace('\\', "/"));
        let shown = printable(&path.to_string_lossy());
        let text = self.watched.read_text(&path).map_err(|error| format!("cannot read {shown}: {error}"))?;
        let mut content = clean(&text).map_err(|problem| format!("{shown}: {problem}"))?;

        let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let this = identity(&path);
        if self.once.contains(&this) {
            content.clear();
        } else if content.lines().any(|line| directive(line).take(2).eq(["pragma", "once"])) {
            self.once.push(this);
        } else {
            // An include guard ends a cycle on its second round, so only a third proves that there is none.
            let open: Vec<&PathBuf> = self.open.iter().flatten().collect();
            let rounds: Vec<usize> = (0..open.len()).filter(|&at| identity(open[at]) == this).collect();
            if let [first, second] = rounds[..] {
                let cycle: Vec<_> = open[first..=second].iter().map(|path| path.to_string_lossy()).collect();
                let cycle = printable(&cycle.join(" -> "));
                return Err(format!("the includes form a cycle: {cycle}; remove one, or add #pragma once"));
            }
        }
        self.open.push(Some(path));
        Ok(ResolvedInclude { resolved_name: shown, content })
    }
}

//! Imports point one way: no files of `src` form a cycle, and neither do the files and folders within any one folder.
//!
//! A file imports whatever its `use` declarations and its paths name, from the file that defines it. These do not
//! count: `mod` declarations, re-exports, documentation, and code under `#[cfg(test)]`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const ITEM_KEYWORDS: [&str; 10] = ["const", "enum", "fn", "impl", "mod", "static", "struct", "trait", "type", "use"];

/// The segments of a path such as `crate::gpu::Frame`.
type Segments = Vec<String>;

/// Each importer and what it imports, with one import of a file by a file that makes it so.
type Graph = BTreeMap<PathBuf, BTreeMap<PathBuf, (PathBuf, PathBuf)>>;

#[derive(Default)]
struct Module {
    file: PathBuf,
    defined: BTreeSet<String>,
    /// What each name from a `use` stands for.
    aliases: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// Every path that counts as an import if it leads to another file.
    mentioned: BTreeSet<Segments>,
}

/// The modules of one crate, by their paths from its root.
struct Crate<'a> {
    modules: BTreeMap<Segments, Module>,
    read: &'a dyn Fn(&Path) -> Option<String>,
}

fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

fn ident(token: Option<&TokenTree>) -> Option<String> {
    match token {
        Some(TokenTree::Ident(ident)) => Some(ident.to_string()),
        _ => None,
    }
}

fn group(token: Option<&TokenTree>, delimiter: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        Some(TokenTree::Group(group)) if group.delimiter() == delimiter => Some(group.stream().into_iter().collect()),
        _ => None,
    }
}

fn is_test_attribute(attribute: &[TokenTree]) -> bool {
    let text = TokenStream::from_iter(attribute.iter().cloned()).to_string();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    words[0] == "cfg" && words.contains(&"test") && !words.contains(&"not")
}

/// The number of tokens in the item, field or statement that `tokens` starts with.
fn item_length(tokens: &[TokenTree]) -> usize {
    let mut is_item = false;
    for (index, token) in tokens.iter().enumerate() {
        let token = Some(token);
        is_item |= ident(token).is_some_and(|word| ITEM_KEYWORDS.contains(&&*word));
        if is_punct(token, ';') || group(token, Delimiter::Brace).is_some() || (is_punct(token, ',') && !is_item) {
            return index + 1;
        }
    }
    tokens.len()
}

impl Module {
    /// Adds the tree of a `use` declaration, whose paths start with `prefix`.
    fn add_use(&mut self, prefix: &[String], tree: &[TokenTree], is_reexport: bool) {
        for branch in tree.split(|token| is_punct(Some(token), ',')).filter(|branch| !branch.is_empty()) {
            let words: Vec<String> = branch.iter().filter_map(|token| ident(Some(token))).collect();
            let (words, rename) = match &words[..] {
                [words @ .., keyword, rename] if keyword == "as" => (words, Some(rename)),
                words => (words, None),
            };
            let mut path = [prefix, words].concat();
            if let Some(inner) = group(branch.last(), Delimiter::Brace) {
                self.add_use(&path, &inner, is_reexport);
                continue;
            }
            if is_punct(branch.last(), '*') {
                self.globs.push(path);
                continue;
            }
            path.pop_if(|last| last == "self");
            let name = rename.or(path.last()).expect("a use names something").clone();
            if path == [name.clone()] {
                // This is how a macro gets a path.
                self.defined.insert(name);
                continue;
            }
            if !is_reexport {
                self.mentioned.insert(path.clone());
            }
            self.aliases.insert(name, path);
        }
    }
}

impl<'a> Crate<'a> {
    fn load(root: &str, read: &'a dyn Fn(&Path) -> Option<String>) -> Self {
        let mut this = Self { modules: BTreeMap::new(), read };
        this.load_file(&[], root.into(), Path::new(root).parent().unwrap());
        this
    }

    /// `folder` is where the module's children are.
    fn load_file(&mut self, path: &[String], file: PathBuf, folder: &Path) {
        let source = (self.read)(&file).unwrap_or_else(|| panic!("cannot read {}", file.display()));
        let tokens: Vec<TokenTree> = source.parse::<TokenStream>().unwrap().into_iter().collect();
        self.modules.insert(path.to_vec(), Module { file, ..Module::default() });
        self.scan(path, folder, &tokens, true);
    }

    fn load_child(&mut self, parent: &[String], folder: &Path, name: String, body: Option<Vec<TokenTree>>) {
        let folder = folder.join(&name);
        let path = [parent, &[name]].concat();
        if let Some(body) = body {
            let file = self.modules[parent].file.clone();
            self.modules.insert(path.clone(), Module { file, ..Module::default() });
            self.scan(&path, &folder, &body, true);
        } else if (self.read)(&folder.join("mod.rs")).is_some() {
            self.load_file(&path, folder.join("mod.rs"), &folder);
        } else {
            self.load_file(&path, folder.with_extension("rs"), &folder);
        }
    }

    fn scan(&mut self, path: &[String], folder: &Path, tokens: &[TokenTree], top_level: bool) {
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = |distance: usize| tokens.get(at.wrapping_sub(distance));
            let next = tokens.get(at + 1);
            let module = self.modules.get_mut(path).unwrap();
            let word = ident(Some(token));

            if is_punct(Some(token), '#')
                && let Some(attribute) = group(next, Delimiter::Bracket)
            {
                at += 2;
                if is_test_attribute(&attribute) {
                    at += item_length(&tokens[at..]);
                }
            } else if word.as_deref() == Some("use") && !is_punct(next, '<') {
                let is_reexport = [1, 2].iter().any(|&distance| ident(before(distance)).as_deref() == Some("pub"));
                let length = tokens[at..].iter().position(|token| is_punct(Some(token), ';')).unwrap();
                module.add_use(&[], &tokens[at + 1..at + length], is_reexport);
                at += length;
            } else if word.as_deref() == Some("mod") {
                self.load_child(path, folder, ident(next).unwrap(), group(tokens.get(at + 2), Delimiter::Brace));
                at += 3;
            } else if let Some(word) = word {
                if top_level && word != "impl" && ITEM_KEYWORDS.contains(&&*word) {
                    module.defined.extend(ident(next));
                }
                let is_member = is_punct(before(1), '.') && !is_punct(before(2), '.');
                let mut segments = vec![word];
                while is_punct(tokens.get(at + 1), ':')
                    && is_punct(tokens.get(at + 2), ':')
                    && let Some(segment) = ident(tokens.get(at + 3))
                {
                    segments.push(segment);
                    at += 3;
                }
                if !is_member {
                    module.mentioned.insert(segments);
                }
                at += 1;
            } else {
                if let TokenTree::Group(inner) = token {
                    self.scan(path, folder, &Vec::from_iter(inner.stream()), false);
                }
                at += 1;
            }
        }
    }

    /// The file that defines what `path` names in the module `scope`. Modules and other crates' items have none.
    fn resolve(&self, scope: &[String], path: &[String], depth: u32) -> Option<&Path> {
        const DEEPEST_REEXPORT: u32 = 8;
        let (name, rest) = path.split_first().filter(|_| depth < DEEPEST_REEXPORT)?;
        let module = &self.modules[scope];
        let child = [scope, std::slice::from_ref(name)].concat();
        let inner = match name.as_str() {
            "crate" => &[],
            "super" => &scope[..scope.len().checked_sub(1)?],
            "self" => scope,
            _ if self.modules.contains_key(&child) && !rest.is_empty() => &child,
            _ if module.defined.contains(name) => return Some(&module.file),
            _ => {
                if let Some(target) = module.aliases.get(name) {
                    return self.resolve(scope, &[target, rest].concat(), depth + 1);
                }
                // A glob cannot bring in the first segment of its own path.
                let mut globs = module.globs.iter().filter(|glob| glob[0] != *name);
                return globs.find_map(|glob| self.resolve(scope, &[glob, path].concat(), depth + 1));
            }
        };
        let found = self.resolve(inner, rest, depth);
        found.or_else(|| self.made_by_macro(inner, rest.first()?))
    }

    /// A name that a module neither defines in plain sight nor imports comes from a macro there.
    fn made_by_macro(&self, scope: &[String], name: &String) -> Option<&Path> {
        let module = &self.modules[scope];
        let is_child = self.modules.contains_key(&[scope, std::slice::from_ref(name)].concat());
        let is_known = is_child || name == "super" || module.aliases.contains_key(name);
        (!is_known && module.globs.is_empty()).then_some(&module.file)
    }

    /// Each file with a file that it imports.
    fn imports(&self) -> BTreeSet<(PathBuf, PathBuf)> {
        let mut imports = BTreeSet::new();
        for (scope, module) in &self.modules {
            let imported = module.mentioned.iter().filter_map(|path| self.resolve(scope, path, 0));
            imports.extend(imported.filter(|&file| file != module.file).map(|file| (module.file.clone(), file.into())));
        }
        imports
    }
}

/// The two entries of one folder that hold these two files.
fn siblings(a: &Path, b: &Path) -> (PathBuf, PathBuf) {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    (a.iter().take(shared + 1).collect(), b.iter().take(shared + 1).collect())
}

/// The shortest way from `start` back to itself.
fn cycle_through<'g>(graph: &'g Graph, start: &'g PathBuf) -> Option<Vec<&'g PathBuf>> {
    let mut seen = BTreeSet::new();
    let mut ways = std::collections::VecDeque::from([vec![start]]);
    while let Some(way) = ways.pop_front() {
        for next in graph.get(*way.last()?).into_iter().flat_map(BTreeMap::keys) {
            let longer = [&way[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            if seen.insert(next) {
                ways.push_back(longer);
            }
        }
    }
    None
}

/// Describes the cycles between siblings. A cycle of files shows as one too, in the folder that holds them all.
fn cycles(imports: &BTreeSet<(PathBuf, PathBuf)>) -> Vec<String> {
    let mut graph = Graph::new();
    for (importer, imported) in imports {
        let (from, to) = siblings(importer, imported);
        graph.entry(from).or_default().entry(to).or_insert((importer.clone(), imported.clone()));
    }
    let mut reported = BTreeSet::new();
    let mut descriptions = Vec::new();
    for start in graph.keys() {
        let Some(cycle) = cycle_through(&graph, start).filter(|_| !reported.contains(start)) else { continue };
        let mut text = cycle.iter().map(|node| node.display().to_string()).collect::<Vec<_>>().join(" -> ");
        for step in cycle.windows(2) {
            let (importer, imported) = &graph[step[0]][step[1]];
            if (importer, imported) != (step[0], step[1]) {
                text += &format!("\n    {} imports {}", importer.display(), imported.display());
            }
        }
        descriptions.push(text.replace('\\', "/"));
        reported.extend(cycle);
    }
    descriptions
}

#[test]
fn the_source_has_no_import_cycle() {
    let read = |file: &Path| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).ok();
    let mut imports = Crate::load("src/lib.rs", &read).imports();
    imports.extend(Crate::load("src/bin/ashglow/main.rs", &read).imports());
    assert!(imports.contains(&("src/bitmap.rs".into(), "src/geometry.rs".into())), "imports are not being found");

    let cycles = cycles(&imports);
    assert!(cycles.is_empty(), "imports must point one way, but:\n{}", cycles.join("\n"));
}

fn cycles_in(files: &[(&str, &str)]) -> Vec<String> {
    let read = |file: &Path| files.iter().find(|(name, _)| Path::new(name) == file).map(|(_, text)| text.to_string());
    cycles(&Crate::load("src/lib.rs", &read).imports())
}

#[test]
fn a_cycle_is_found_however_the_import_is_written() {
    let with_b = |b: &str| {
        let lib = "mod a; mod b; pub use a::{A, Generated}; pub use b::*;";
        cycles_in(&[("src/lib.rs", lib), ("src/a.rs", "pub struct A(crate::B); make!(Generated);"), ("src/b.rs", b)])
    };
    for import in [
        "use crate::A;",
        "use crate::Generated;",
        "use super::{a::{self, A as Other}};",
        "use crate::a; fn f() { a::A::new(); }",
        "use super::*; fn f(_: A) {}",
        "fn f() { assert!(matches!(g(), super::a::A(..))); }",
        "mod inner { use super::super::A; }",
        "#[cfg(not(test))] use crate::A;",
    ] {
        assert_eq!(with_b(&format!("pub struct B; {import}")), ["src/a.rs -> src/b.rs -> src/a.rs"], "{import}");
    }
    for harmless in [
        "pub use crate::a::A as Other;",
        "/// See [`crate::A`].\nconst NAME: &str = \"crate::A\"; // crate::A",
        "#[cfg(test)] mod tests { use crate::A; }",
        "#[cfg(all(test, unix))] impl<T, U> X<T, U> for crate::A {}",
    ] {
        assert_eq!(with_b(&format!("pub struct B; {harmless}")), [""; 0], "{harmless}");
    }
}

#[test]
fn folders_form_a_cycle_even_if_their_files_do_not() {
    let found = cycles_in(&[
        ("src/lib.rs", "mod a; mod b;"),
        ("src/a/mod.rs", "pub mod high; pub mod low;"),
        ("src/a/high.rs", "use crate::b::B;"),
        ("src/a/low.rs", "pub struct Low;"),
        ("src/b.rs", "pub struct B(crate::a::low::Low);"),
    ]);
    let wanted = "src/a -> src/b.rs -> src/a\n    src/a/high.rs imports src/b.rs\n    src/b.rs imports src/a/low.rs";
    assert_eq!(found, [wanted]);
}

//! Makes the Rust in the README and the manual documentation tests.

macro_rules! pages {
    ($($module:ident: $path:literal,)+) => {
        $(#[doc = include_str!(concat!("../", $path))] mod $module {})+

        #[test]
        fn every_page_is_tested_and_listed_and_its_links_lead_somewhere() {
            let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
            let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
            for entry in std::fs::read_dir(root.join("docs")).unwrap() {
                let page = format!("docs/{}", entry.unwrap().file_name().display());
                assert!(!page.ends_with(".md") || ([$($path),+].contains(&&*page) && readme.contains(&page)), "{page}");
            }
            for page in [$(root.join($path)),+] {
                for link in std::fs::read_to_string(&page).unwrap().split("](").skip(1).filter(|link| !link.starts_with("http")) {
                    let file = link.split([')', '#']).next().unwrap();
                    assert!(page.parent().unwrap().join(file).exists(), "{} links to {file}", page.display());
                }
            }
        }
    };
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    attachments: "docs/attachments.md",
    benchmarks: "docs/benchmarks.md",
    command_line: "docs/command-line.md",
    compositor: "docs/compositor.md",
    demo: "docs/demo.md",
    effects: "docs/effects.md",
    embedding: "docs/embedding.md",
    feedback: "docs/feedback.md",
    groups: "docs/groups.md",
    files: "docs/files.md",
    guide: "docs/guide.md",
    images: "docs/images.md",
    ldtk: "docs/ldtk.md",
    limits: "docs/limits.md",
    maps: "docs/maps.md",
    performance: "docs/performance.md",
    picking: "docs/picking.md",
    pipelines: "docs/pipelines.md",
    recipes: "docs/recipes.md",
    report_formats: "docs/report-formats.md",
    retained: "docs/retained.md",
    shaders: "docs/shaders.md",
    shapes: "docs/shapes.md",
    sheets: "docs/sheets.md",
    sprites: "docs/sprites.md",
    synchronization: "docs/synchronization.md",
    text: "docs/text.md",
    troubleshooting: "docs/troubleshooting.md",
    window: "docs/window.md",
    y_sorting: "docs/y-sorting.md",
}

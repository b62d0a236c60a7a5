//! Turns the GLSL that people write for OpenGL, WebGL and Shadertoy into GLSL for Vulkan. It needs no device.
//!
//! It works on preprocessed text, word by word, and adds no line, so an error still names the user's own file and line.

use std::fmt::Write;

use super::uniforms::OVERRIDDEN;

/// Declared for a shader that uses them.
const SHADERTOY_INPUTS: [(&str, &str); 14] = [
    (
        "iChannelResolution",
        "uniform vec3 ashglow_size, ashglow_source_size; \
         vec3 iChannelResolution[4] = vec3[](ashglow_size, ashglow_source_size, vec3(0), vec3(0));",
    ),
    ("iChannelTime", "const float iChannelTime[4] = float[](0.0, 0.0, 0.0, 0.0);"),
    ("iSampleRate", "const float iSampleRate = 44100.0;"),
    ("iResolution", "uniform vec3 iResolution;"),
    ("iTime", "uniform float iTime;"),
    ("iTimeDelta", "uniform float iTimeDelta;"),
    ("iFrameRate", "uniform float iFrameRate;"),
    ("iFrame", "uniform int iFrame;"),
    ("iMouse", "uniform vec4 iMouse;"),
    ("iDate", "uniform vec4 iDate;"),
    ("iChannel0", "uniform sampler2D iChannel0;"),
    ("iChannel1", "uniform sampler2D iChannel1;"),
    ("iChannel2", "uniform sampler2D iChannel2;"),
    ("iChannel3", "uniform sampler2D iChannel3;"),
];

const MAIN: &str = " void main() { vec4 c = vec4(0); mainImage(c, gl_FragCoord.xy); ashglow_color = c; }";

/// Free names in WebGL that are keywords or built-in functions here.
const TAKEN: &str = "buffer shared precise sampler samplerShadow subpassInput texture1D texture2D texture3D textureCube \
                     textureBuffer fma frexp ldexp bitCount findLSB findMSB bitfieldExtract bitfieldInsert \
                     bitfieldReverse packUnorm4x8 packSnorm4x8 unpackUnorm4x8 unpackSnorm4x8 textureGather \
                     noise1 noise2 noise3 noise4";

/// Numbers for what the shader left without a binding start here, clear of those that people choose.
const FIRST_BINDING: u32 = 32;
const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

pub(super) struct Translation {
    pub glsl: String,
    /// The shader expects WebGL's ways: the origin at the bottom left, and a screen that ignores alpha.
    pub webgl: bool,
}

pub(super) fn translate(preprocessed: &str) -> Translation {
    let mut code = Code::split(preprocessed);
    let has_main_image = code.declares("mainImage");
    let needs_main = has_main_image && !code.declares("main");
    let writes_frag_color = code.words.iter().any(|word| word == "gl_FragColor");
    let webgl = has_main_image || writes_frag_color;
    if needs_main || writes_frag_color {
        code.prepend("layout(location = 0) out vec4 ashglow_color;");
    }
    for (name, declaration) in SHADERTOY_INPUTS {
        if code.words.iter().any(|word| word == name) && !code.declares_globally(name) {
            code.prepend(declaration);
        }
    }
    if webgl {
        code.rename_for_webgl();
        code.zero_variables();
    }
    code.gather_uniforms();
    Translation { glsl: code.join() + if needs_main { MAIN } else { "" }, webgl }
}

/// Source text as words and single marks, which may be rewritten, and what stood before each, which is kept.
struct Code<'a> {
    words: Vec<String>,
    /// Spaces and preprocessor lines.
    gaps: Vec<&'a str>,
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn is_vector_or_scalar(word: &str) -> bool {
    let vector = word.strip_suffix(['2', '3', '4']).is_some_and(|stem| ["vec", "ivec", "uvec", "bvec"].contains(&stem));
    vector || ["float", "int", "uint", "bool"].contains(&word)
}

fn is_value_type(word: &str) -> bool {
    is_vector_or_scalar(word) || ["mat2", "mat3", "mat4"].contains(&word)
}

fn nesting(word: &str) -> i32 {
    match word {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

impl<'a> Code<'a> {
    fn split(text: &'a str) -> Self {
        let mut code = Self { words: Vec::new(), gaps: Vec::new() };
        let mut gap_start = 0;
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '#' => rest.find('\n').unwrap_or(rest.len()),
                // The point and the exponent's sign are marks of their own, and join again with no gap.
                _ if is_name_part(first) => rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            if first != '#' {
                let start = text.len() - rest.len();
                code.gaps.push(&text[gap_start..start]);
                code.words.push(rest[..length].into());
                gap_start = start + length;
            }
            rest = rest[length..].trim_start();
        }
        code
    }

    fn join(&self) -> String {
        self.gaps.iter().zip(&self.words).flat_map(|(&gap, word)| [gap, word]).collect()
    }

    fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", String::as_str)
    }

    /// Puts a declaration before the first word, on that word's line.
    fn prepend(&mut self, declaration: &'a str) {
        let mut added = Self::split(declaration);
        if let Some(first) = self.gaps.first_mut() {
            added.gaps[0] = std::mem::replace(first, " ");
        }
        self.words.splice(..0, added.words);
        self.gaps.splice(..0, added.gaps);
    }

    fn declares(&self, name: &str) -> bool {
        let is_type = |word: &str| is_value_type(word) || word == "void" || word == "sampler2D";
        self.words.windows(2).any(|pair| pair[1] == name && is_type(&pair[0]))
    }

    /// Whether it is a global or a member of a uniform block, rather than a parameter or a local.
    fn declares_globally(&self, name: &str) -> bool {
        let mut depth = 0;
        let mut in_uniform = false;
        self.words.windows(2).any(|pair| {
            depth += nesting(&pair[0]);
            in_uniform = pair[0] == "uniform" || (in_uniform && !(depth == 0 && pair[0] == ";"));
            let after_type = is_value_type(&pair[0]) || pair[0] == "sampler2D" || (in_uniform && pair[0] == ",");
            pair[1] == name && after_type && (depth == 0 || in_uniform)
        })
    }

    /// For a declaration whose first name is at `first`: where each name is, and the `,` or `;` that ends it.
    fn declarators(&self, first: usize) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        let mut name = first;
        let mut depth = 0;
        for (at, word) in self.words.iter().enumerate().skip(first) {
            depth += nesting(word);
            match (depth, word.as_str()) {
                (0, ",") => found.push((std::mem::replace(&mut name, at + 1), at)),
                (0, ";") => return found.into_iter().chain([(name, at)]).collect(),
                (..0, _) => break,
                _ => {}
            }
        }
        Vec::new()
    }

    fn rename_for_webgl(&mut self) {
        let taken: Vec<&str> = TAKEN.split(' ').filter(|name| self.declares(name)).collect();
        for word in &mut self.words {
            match word.as_str() {
                name if taken.contains(&name) => word.push('_'),
                "gl_FragColor" => *word = "ashglow_color".into(),
                "texture2D" => *word = "texture".into(),
                "varying" => *word = "in".into(),
                _ => {}
            }
        }
    }

    /// WebGL starts every variable at zero, and much code counts on it. Vulkan leaves them undefined.
    fn zero_variables(&mut self) {
        let mut in_members = false;
        for at in 0..self.words.len() {
            let back = |steps: usize| at.checked_sub(steps).map_or(";", |at| self.word(at));
            match self.word(at) {
                "{" => in_members = [back(1), back(2)].iter().any(|word| ["struct", "uniform"].contains(word)),
                "}" => in_members = false,
                "out" if [back(1), back(2)] == ["(", "mainImage"] => self.words[at] = "inout".into(),
                kind if is_value_type(kind) && !in_members && self.word(at + 2) != "(" => {
                    let skip = usize::from(PRECISIONS.contains(&back(1)));
                    let starts =
                        [";", "{", "}"].contains(&back(skip + 1)) || [back(skip + 1), back(skip + 2)] == ["(", "for"];
                    if starts && self.word(at + 1).starts_with(is_name_part) {
                        let zero = format!(" = {kind}(0)");
                        for (name, end) in self.declarators(at + 1) {
                            if end == name + 1 {
                                self.words[name] += &zero;
                            }
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// Vulkan has no uniforms outside blocks, and needs a binding for each texture and block. A loose uniform becomes a
    /// global that is read from one new block.
    fn gather_uniforms(&mut self) {
        let mut members = String::new();
        let mut binding = FIRST_BINDING;
        let mut layout = || {
            binding += 1;
            format!("layout(binding = {binding}) uniform")
        };
        for at in 0..self.words.len() {
            if self.words[at] != "uniform" {
                continue;
            }
            let start = self.words[..at].iter().rposition(|word| word.ends_with([';', '}'])).map_or(0, |end| end + 1);
            let placed = self.words[start..at].iter().any(|word| word == "binding" || word == "push_constant");
            let kind_at = at + 1 + usize::from(PRECISIONS.contains(&self.word(at + 1)));
            let kind = self.word(kind_at).to_owned();
            let names = self.declarators(kind_at + 1);
            if is_vector_or_scalar(&kind) && names.iter().all(|&(name, _)| self.word(name + 1) != "[") {
                self.words[start..=at].iter_mut().for_each(String::clear);
                for (name_at, end) in names {
                    let name = self.words[name_at].clone();
                    let _ = write!(members, "{kind} {name}; ");
                    if self.word(name_at + 1) == "=" {
                        // Any constant expression can be a default, since the shader itself works it out.
                        let _ = write!(members, "bool {OVERRIDDEN}{name}; ");
                        self.words[name_at + 1] = format!("= ashglow.{OVERRIDDEN}{name} ? ashglow.{name} : {kind}(");
                        self.words[end].insert(0, ')');
                    } else {
                        self.words[name_at] = format!("{name} = ashglow.{name}");
                    }
                }
            } else if !placed && (kind.contains("sampler") || self.word(kind_at + 1) == "{") {
                self.words[at] = layout();
                for &(_, comma) in names.iter().rev().skip(1) {
                    self.words[comma] = format!("; {} {kind} ", layout());
                }
            }
        }
        if let Some(first) = self.words.first_mut().filter(|_| !members.is_empty()) {
            *first = format!("layout(binding = {FIRST_BINDING}) uniform AshglowLoose {{ {members}}} ashglow; {first}");
        }
    }
}
